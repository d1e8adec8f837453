// SPDX-License-Identifier: GPL-2.0
/* Every sample is stored, or counted under a cause, whatever the buffers' sizes. */
#include "lib/test.h"

#define WIDE_FILE	SCRATCH "/wide"

FIXTURE(accounting) { };

FIXTURE_VARIANT(accounting) {
	const char *event;
};

FIXTURE_VARIANT_ADD(accounting, timer) { "TIMER" };
#ifdef __aarch64__
FIXTURE_VARIANT_ADD(accounting, cycles) { "cycles" };
#endif

FIXTURE_SETUP(accounting)
{
	begin_test();
	set("counters/0/event", variant->event);
	set("counters/0/count", "400000");
}

FIXTURE_TEARDOWN_PARENT(accounting)
{
	restore_defaults();
}

static void sample_wide(uint64_t samples)
{
	void *code = map_many_slots(WIDE_FILE, WIDE_SLOTS);

	start();
	spin_widely_for_samples(code, samples);
	stop();
}

static struct profile *expect_balance(struct __test_metadata *_metadata)
{
	struct profile *profile = read_profile();

	TH_LOG("received %s, stored %s, filtered %s, overflow %s, store full %s, folded %s",
	       get("stats/sample_received"), get("stats/sample_stored"),
	       get("stats/sample_filtered"), get("stats/sample_lost_overflow"),
	       get("stats/sample_lost_store_full"), get("stats/folded"));
	EXPECT_TRUE(statistics_add_up());
	EXPECT_EQ(get_number("stats/sample_stored"), samples_in(profile));
	EXPECT_EQ(get_number("stats/folded"), samples_in(profile, .command = "[folded]"));
	EXPECT_EQ(get_field_number("counters/0/status", "weight"), weight_in(profile));
	return profile;
}

TEST_F(accounting, default_sizes_lose_nothing)
{
	sample_wide(1500);
	EXPECT_GT(expect_balance(_metadata)->nr_rows, 500);
	EXPECT_EQ(get_number("stats/sample_received"), get_number("stats/sample_stored"));
	EXPECT_EQ(0, get_number("stats/folded"));
}

TEST_F(accounting, smallest_buffers)
{
	set("cpu_buffer_size", "0");
	set("buffer_size", "0");
	set("buffer_watershed", "0");
	sample_wide(1500);
	expect_balance(_metadata);
	EXPECT_GT(get_number("stats/folded") + get_number("stats/sample_lost_overflow"), 0);
}

TEST_F(accounting, smallest_buffers_with_stacks)
{
	set("cpu_buffer_size", "1");
	set("buffer_size", "1");
	set("backtrace_depth", "127");
	set("separate", "all");
	sample_wide(1000);
	expect_balance(_metadata);
}

TEST_F(accounting, a_full_store_folds_by_image)
{
	struct profile *profile;

	set("buffer_size", "0");
	sample_wide(2000);
	profile = expect_balance(_metadata);
	EXPECT_GT(samples_in(profile, .command = "[folded]", .image = WIDE_FILE,
			     .place = "[folded]"), 0);
	EXPECT_EQ(0, get_number("stats/sample_lost_store_full"));
	EXPECT_CONTAINS(get("summary"), "buffer_size");
	EXPECT_CONTAINS(get("stacks"), WIDE_FILE "+[folded] ");
}

static void both_modes_step(void *zero)
{
	static char buffer[1 << 20];

	spin(2 * turns_per_ms());
	if (read(*(int *)zero, buffer, sizeof(buffer)) < 0)
		exit(KSFT_FAIL);
}

static struct profile *sample_modes(void)
{
	int zero = open_file("/dev/zero", O_RDONLY);

	start();
	repeat_for_samples(600, both_modes_step, &zero);
	stop();
	return read_profile();
}

TEST_F(accounting, both_modes_by_default)
{
	struct profile *profile = sample_modes();

	EXPECT_GT(samples_in(profile, .command = SELF, .image = "[kernel]"), 0);
	EXPECT_GT(samples_in(profile, .command = SELF, .image = own_program()), 0);
}

TEST_F(accounting, kernel_0_excludes_the_kernel)
{
	struct profile *profile;

	set("counters/0/kernel", "0");
	profile = sample_modes();
	EXPECT_GT(samples_in(profile, .image = own_program()), 0);
	EXPECT_NULL(strstr(profile->header, "kind=module"));
	EXPECT_EQ(0, samples_in(profile, .image = "[kernel]"));
	expect_balance(_metadata);
}

TEST_F(accounting, user_0_excludes_programs)
{
	struct profile *profile;

	set("counters/0/user", "0");
	profile = sample_modes();
	EXPECT_GT(samples_in(profile, .command = SELF, .image = "[kernel]"), 0);
	EXPECT_NULL(strstr(profile->header, "kind=file"));
	EXPECT_EQ(0, samples_in(profile, .image = own_program()));
	expect_balance(_metadata);
}

TEST_HARNESS_MAIN
