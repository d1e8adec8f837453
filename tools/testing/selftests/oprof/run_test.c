// SPDX-License-Identifier: GPL-2.0
/* Starting, stopping and resetting, with one counter or several. */
#include "lib/test.h"

FIXTURE(run) { };

FIXTURE_SETUP(run)
{
	begin_test();
}

FIXTURE_TEARDOWN_PARENT(run)
{
	restore_defaults();
}

static void sample_spin(uint64_t samples)
{
	start();
	spin_for_samples(samples);
	stop();
}

static void expect_not_to_start(struct __test_metadata *_metadata, int error, const char *cause)
{
	char *before = all_settings();

	EXPECT_EQ(error, try_set("enable", "1"));
	EXPECT_CONTAINS(last_refusal(), cause);
	EXPECT_STREQ(before, all_settings());
	EXPECT_STREQ("0", get_field("status", "running"));
	spin(20 * turns_per_ms());
	EXPECT_EQ(0, get_number("stats/sample_received"));
}

TEST_F(run, defaults_to_cycles_or_says_why_not)
{
	const char *name = HAVE_PMU ? "cycles" : "TIMER";

	sample_spin(100);
	EXPECT_STREQ(name, get_field("counters/0/status", "name"));
	EXPECT_STREQ(HAVE_PMU ? "nmi" : "timer", get_field("counters/0/status", "source"));
	EXPECT_EQ(HAVE_PMU, !get_field("counters/0/status", "note"));
	EXPECT_STREQ("none", get("counters/0/event"));
	EXPECT_GT(samples_in(read_profile(), .event = name, .command = SELF,
			     .image = own_program(), .within = RANGE_OF(spin)), 0);
}

TEST_F(run, status_follows_it)
{
	set("counters/1/event", BRISK_TIMER);
	EXPECT_STREQ("0", get_field("status", "running"));
	start();
	start();
	EXPECT_STREQ("1", get("enable"));
	EXPECT_STREQ("1", get_field("status", "running"));
	EXPECT_CONTAINS(get_field("status", "started_by"), format("%d", getpid()));
	EXPECT_CONTAINS(get_field("status", "started_by"), SELF);
	EXPECT_STREQ("TIMER", get_field("status", "events"));
	EXPECT_STREQ("none", get_field("status", "reader"));
	EXPECT_STREQ("unused", get_field("counters/0/status", "state"));
	EXPECT_STREQ("running", get_field("counters/1/status", "state"));
	spin_for_samples(20);
	stop();
	stop();
	EXPECT_STREQ("0", get("enable"));
	EXPECT_STREQ("stopped", get_field("counters/1/status", "state"));
	EXPECT_STREQ("none", get_field("counters/1/status", "not_counting"));
	EXPECT_STREQ("none", get_field("counters/1/status", "silent"));
	EXPECT_GT(get_field_number("counters/1/status", "time_running"), 0);
	EXPECT_EQ(get_number("stats/sample_stored"),
		  get_field_number("counters/1/status", "samples"));
}

TEST_F(run, takes_no_samples_once_stopped)
{
	char *stopped;

	set("counters/0/event", BRISK_TIMER);
	sample_spin(20);
	stopped = get("profile");
	spin(50 * turns_per_ms());
	set("dump", "1");
	EXPECT_STREQ(stopped, get("profile"));
}

/* No emulated CPU counts this, and the good counter must not start without it. */
TEST_F(run, never_swaps_an_event_that_cannot_be_counted)
{
	set("counters/0/event", BRISK_TIMER);
	set("counters/1/event", "cache-misses");
	expect_not_to_start(_metadata, EOPNOTSUPP, "cache-misses");
}

TEST_F(run, checks_the_combination_when_it_starts)
{
	set("counters/0/count", "9999");
	set("counters/0/event", "TIMER");
	expect_not_to_start(_metadata, EINVAL, "10000");

	set("counters/0/count", "0");
	set("counters/0/kernel", "0");
	set("counters/0/user", "0");
	expect_not_to_start(_metadata, EINVAL, "user");
}

TEST_F(run, does_not_default_when_the_event_was_set_aside)
{
	set("counters/1/event", BRISK_TIMER);
	set("counters/1/enabled", "0");
	expect_not_to_start(_metadata, EINVAL, "enabled");
}

static void mixed_step(void *unused)
{
	spin(5 * turns_per_ms());
	fault_pages(20);
	usleep(100);
}

TEST_F(run, has_several_counters_at_once)
{
	const char * const names[] = {
		"TIMER", "page-faults", "context-switches", HAVE_PMU ? "cycles" : "TIMER#2",
	};
	struct profile *profile;

	set("counters/0/event", BRISK_TIMER);
	set("counters/1/event", "page-faults:10");
	set("counters/2/event", "context-switches:1");
	set("counters/3/event", HAVE_PMU ? "cycles:700000" : "TIMER:700000");
	start();
	repeat_for_samples(600, mixed_step, NULL);
	stop();

	profile = read_profile();
	for (unsigned int n = 0; n < ARRAY_SIZE(names); n++) {
		char *status = format("counters/%u/status", n);

		EXPECT_STREQ(names[n], get_field(status, "name"));
		EXPECT_GT(samples_in(profile, .event = names[n], .command = SELF), 0);
		EXPECT_EQ(get_field_number(status, "samples"),
			  samples_in(profile, .event = names[n]));
		EXPECT_EQ(get_field_number(status, "weight"),
			  weight_in(profile, .event = names[n]));
	}
	EXPECT_STREQ("software", get_field("counters/1/status", "source"));
	EXPECT_EQ(0, samples_in(profile, .event = "context-switches", .image = own_program()));
	EXPECT_TRUE(statistics_add_up());
}

TEST_F(run, leaves_out_a_disabled_counter)
{
	set("counters/0/event", "page-faults:1");
	set("counters/0/enabled", "0");
	set("counters/1/event", BRISK_TIMER);
	start();
	repeat_for_samples(50, mixed_step, NULL);
	stop();
	EXPECT_EQ(get_number("stats/sample_stored"), samples_in(read_profile(), .event = "TIMER"));
}

TEST_F(run, adds_up_across_runs_by_event_and_not_by_counter)
{
	uint64_t first;

	set("counters/0/event", BRISK_TIMER);
	sample_spin(50);
	first = samples_in(read_profile(), .event = "TIMER");

	set("counters/0/event", "page-faults:1");
	start();
	fault_pages(100);
	stop();
	EXPECT_EQ(first, samples_in(read_profile(), .event = "TIMER"));

	set("counters/0/event", "none");
	set("counters/2/event", BRISK_TIMER);
	sample_spin(50);
	EXPECT_GE(samples_in(read_profile(), .event = "TIMER"), first + 50);
	EXPECT_GE(samples_in(read_profile(), .event = "page-faults"), 100);
	EXPECT_EQ(get_number("stats/sample_stored"), samples_in(read_profile()));
}

TEST_F(run, can_be_read_meanwhile_without_loss)
{
	uint64_t early;

	set("counters/0/event", BRISK_TIMER);
	start();
	spin_for_samples(50);
	set("dump", "1");
	early = samples_in(read_profile());
	EXPECT_GE(early, 50);
	EXPECT_CONTAINS(get("summary"), SELF);
	EXPECT_GT(read_stacks()->nr_rows, 0);
	spin_for_samples(50);
	stop();
	EXPECT_GE(samples_in(read_profile()), early + 50);
	EXPECT_EQ(get_number("stats/sample_stored"), samples_in(read_profile()));
}

TEST_F(run, reset_forgets_samples_and_keeps_settings)
{
	char *settings;

	set("counters/0/event", BRISK_TIMER);
	sample_spin(50);
	settings = all_settings();
	set("reset", "0");
	EXPECT_GT(read_profile()->nr_rows, 0);
	set("reset", "1");
	EXPECT_EQ(0, read_profile()->nr_rows);
	EXPECT_EQ(0, read_stacks()->nr_rows);
	EXPECT_EQ(0, get_number("stats/sample_received"));
	EXPECT_TRUE(statistics_add_up());
	EXPECT_STREQ(settings, all_settings());
}

TEST_F(run, goes_on_after_a_reset)
{
	struct profile *profile;

	set("counters/0/event", BRISK_TIMER);
	start();
	set_command("before");
	spin_for_samples(100);
	set_command("after");
	set("reset", "1");
	spin_for_samples(100);
	stop();

	profile = read_profile();
	EXPECT_EQ(0, samples_in(profile, .command = "before"));
	EXPECT_GT(samples_in(profile, .command = "after", .image = own_program()), 0);
	EXPECT_EQ(get_number("stats/sample_stored"), samples_in(profile));
	EXPECT_EQ(get_field_number("counters/0/status", "weight"), weight_in(profile));
	EXPECT_TRUE(statistics_add_up());
}

TEST_HARNESS_MAIN
