// SPDX-License-Identifier: GPL-2.0
/*
 * The driver shares the PMU with perf, and says when perf's limits hold it back.
 *
 * Guests: arm64 arm64-debug
 */
#include <linux/perf_event.h>
#include <sys/syscall.h>

#include "lib/test.h"

#define MORE_THAN_FIT	33

FIXTURE(sharing) { };

FIXTURE_SETUP(sharing)
{
	begin_test();
	set("counters/0/event", "cycles:500000");
	pin_to_cpu(1);
}

FIXTURE_TEARDOWN_PARENT(sharing)
{
	remove_sessions();
	restore_defaults();
	limit_sample_rate(100000);
}

static void crowd_the_pmu(struct __test_metadata *_metadata, bool pinned, int *fds)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.pinned = pinned,
	};

	for (int i = 0; i < MORE_THAN_FIT; i++) {
		fds[i] = syscall(SYS_perf_event_open, &attr, -1, 1, -1, 0);
		ASSERT_GE(fds[i], 0);
	}
}

TEST_F(sharing, no_free_counter_on_one_cpu_starts_nothing)
{
	int fds[MORE_THAN_FIT];

	crowd_the_pmu(_metadata, true, fds);
	EXPECT_EQ(EBUSY, try_set("enable", "1"));
	EXPECT_CONTAINS(last_refusal(), "counter");
	EXPECT_STREQ("0", get("enable"));
	EXPECT_EQ(0, read_profile()->nr_rows);

	for (int i = 0; i < MORE_THAN_FIT; i++)
		close(fds[i]);
	start();
	spin_for_samples(20);
}

static void take_every_counter(void)
{
	for (uint64_t i = 0; i < get_number("/sys/kernel/oprof/num_counters"); i++)
		set(format("counters/%" PRIu64 "/event", i),
		    format("cycles:%" PRIu64, 20000000 + i));
	start();
}

TEST_F(sharing, a_session_that_does_not_fit_is_told_who_has_the_counters)
{
	char *name, *holder;
	int keeper = open_new_session(&name);

	use_session(name);
	take_every_counter();
	holder = format("session %s, started by process %d (" SELF "), holds %s", name, getpid(),
			get("/sys/kernel/oprof/num_counters"));

	use_session(NULL);
	EXPECT_EQ(EBUSY, try_set("enable", "1"));
	EXPECT_CONTAINS(last_refusal(), holder);

	/* The default event makes do with the timer. */
	set("counters/0/event", "none");
	start();
	EXPECT_STREQ("no hardware counter is free", get_field("counters/0/status", "note"));
	stop();

	use_session(name);
	spin_for_samples(50);
	stop();
	EXPECT_STREQ("none", get_field("counters/0/status", "not_counting"));
	EXPECT_EQ(get_field_number("counters/0/status", "time_enabled"),
		  get_field_number("counters/0/status", "time_running"));

	start();
	close(keeper);
	use_session(NULL);
	take_every_counter();
}

TEST_F(sharing, events_that_take_turns_leave_it_its_counter)
{
	int fds[MORE_THAN_FIT];
	uint64_t counted;

	crowd_the_pmu(_metadata, false, fds);
	start();
	spin_for_samples(200);
	stop();
	EXPECT_EQ(get_field_number("counters/0/status", "time_enabled"),
		  get_field_number("counters/0/status", "time_running"));
	ASSERT_EQ(sizeof(counted), read(fds[0], &counted, sizeof(counted)));
	EXPECT_GT(counted, 0);
}

TEST_F(sharing, a_lowered_rate_limit_is_reported)
{
	set("counters/0/count", "200000");
	start();
	spin_for_samples(50);
	limit_sample_rate(100);
	spin_for_samples(50);
	stop();
	EXPECT_GT(get_field_number("counters/0/status", "throttled"), 0);
	EXPECT_CONTAINS(get("summary"), "throttled");
	EXPECT_EQ(get_number("stats/sample_received"), samples_in(read_profile()));
}

TEST_HARNESS_MAIN
