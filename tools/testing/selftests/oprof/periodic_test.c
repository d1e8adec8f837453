// SPDX-License-Identifier: GPL-2.0
/*
 * Work that repeats in step with the default rate gets its true share. Guest time
 * follows the instruction count here, so nothing but the driver can break the step.
 *
 * Guests: x86 arm64
 * Boot: ICOUNT=16
 */
#include <time.h>

#include "lib/test.h"

/* Chance then moves a share by about half a point. */
#define SAMPLES		12000
#define STEP_NS		100000000
#define TURNS		150

DECLARE_RANGE(first_quarter);
DECLARE_RANGE(the_rest);

LOCATED(first_quarter)
static void first_quarter(void)
{
	for (int turns = TURNS; turns; turns--)
		asm volatile("");
}

LOCATED(the_rest)
static void the_rest(void)
{
	for (int turns = TURNS; turns; turns--)
		asm volatile("");
}

static uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

static void work_by_the_clock(uint64_t period)
{
	for (uint64_t now = now_ns(), end = now + STEP_NS; now < end; now = now_ns()) {
		if (now % period < period / 4)
			first_quarter();
		else
			the_rest();
	}
}

FIXTURE(periodic) { };

FIXTURE_VARIANT(periodic) {
	uint64_t milliseconds;
};

FIXTURE_VARIANT_ADD(periodic, every_1_ms) { 1 };
FIXTURE_VARIANT_ADD(periodic, every_2_ms) { 2 };
FIXTURE_VARIANT_ADD(periodic, every_4_ms) { 4 };
FIXTURE_VARIANT_ADD(periodic, every_10_ms) { 10 };

FIXTURE_SETUP(periodic)
{
	begin_test();
	pin_to_cpu(0);
	set("filter/cpus", "0");
	set("counters/0/event", "TIMER");
	if (HAVE_PMU)
		set("counters/1/event", "cycles");
}

FIXTURE_TEARDOWN_PARENT(periodic)
{
	restore_defaults();
}

static void expect_a_quarter(struct __test_metadata *_metadata, const char *event)
{
	struct profile *profile = read_profile();
	uint64_t first = weight_in(profile, .event = event, .image = own_program(),
				   .within = RANGE_OF(first_quarter));
	uint64_t rest = weight_in(profile, .event = event, .image = own_program(),
				  .within = RANGE_OF(the_rest));
	double share = percent(first, first + rest);

	TH_LOG("%s: %.1f%% for 25%%", event, share);
	EXPECT_TRUE(share >= 21 && share <= 29);
}

TEST_F(periodic, a_quarter_is_a_quarter)
{
	uint64_t samples, weight;

	start();
	while (get_field_number("counters/0/status", "samples") < SAMPLES)
		work_by_the_clock(variant->milliseconds * 1000000);
	stop();
	expect_a_quarter(_metadata, "TIMER");
	if (HAVE_PMU)
		expect_a_quarter(_metadata, "cycles");

	/* Varying the period keeps its mean: the timer's weights are the time that went by. */
	samples = samples_in(read_profile(), .event = "TIMER", .command = SELF);
	weight = weight_in(read_profile(), .event = "TIMER", .command = SELF);
	EXPECT_EQ(samples * 1000000, weight);
	EXPECT_TRUE(llabs((int64_t)(weight_in(read_profile(), .event = "TIMER") -
				    get_field_number("counters/0/status", "time_running"))) <
		    (int64_t)weight / 100);
}

TEST_HARNESS_MAIN
