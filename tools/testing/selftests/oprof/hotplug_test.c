// SPDX-License-Identifier: GPL-2.0
/* A CPU is sampled whenever it is online, and its samples outlast it. */
#include "lib/test.h"

#define CPU1_ONLINE "/sys/devices/system/cpu/cpu1/online"

FIXTURE(hotplug) { };

FIXTURE_VARIANT(hotplug) {
	const char *spec;
};

FIXTURE_VARIANT_ADD(hotplug, timer) { BRISK_TIMER };
FIXTURE_VARIANT_ADD(hotplug, software) { "page-faults:1" };
#ifdef __aarch64__
FIXTURE_VARIANT_ADD(hotplug, cycles) { "cycles:500000" };
#endif

FIXTURE_SETUP(hotplug)
{
	if (access(CPU1_ONLINE, F_OK))
		SKIP(return, "there is no second CPU to take offline");
	begin_test();
	set("counters/0/event", variant->spec);
	set("separate", "cpu");
}

FIXTURE_TEARDOWN_PARENT(hotplug)
{
	set(CPU1_ONLINE, "1");
	restore_defaults();
}

static void step(void *unused)
{
	spin(5 * turns_per_ms());
	fault_pages(10);
}

static void work_on_cpu1(const char *command)
{
	pin_to_cpu(1);
	set_command(command);
	repeat_for_samples(60, step, NULL);
	pin_to_cpu(0);
}

TEST_F(hotplug, offline_and_back_during_a_run)
{
	struct profile *profile;

	start();
	for (int round = 0; round < 3; round++) {
		work_on_cpu1(format("round%d", round));
		set(CPU1_ONLINE, "0");
		set(CPU1_ONLINE, "1");
	}
	work_on_cpu1("round3");
	set(CPU1_ONLINE, "0");
	stop();

	profile = read_profile();
	for (int round = 0; round <= 3; round++)
		EXPECT_GT(samples_in(profile, .command = format("round%d", round), .cpu = "1"), 0);
	EXPECT_EQ(get_number("stats/cpu1/sample_stored"), samples_in(profile, .cpu = "1"));
	EXPECT_EQ(get_number("stats/sample_received"), samples_in(profile));
	EXPECT_TRUE(statistics_add_up());
}

TEST_F(hotplug, offline_at_the_start)
{
	set(CPU1_ONLINE, "0");
	start();
	set(CPU1_ONLINE, "1");
	work_on_cpu1("late");
	stop();
	EXPECT_GT(samples_in(read_profile(), .command = "late", .cpu = "1"), 0);
	EXPECT_STREQ("none", get_field("counters/0/status", "not_counting"));
	EXPECT_TRUE(statistics_add_up());
}

TEST_HARNESS_MAIN
