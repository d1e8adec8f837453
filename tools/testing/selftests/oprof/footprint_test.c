// SPDX-License-Identifier: GPL-2.0
/*
 * The default sizes keep up with 10,000 samples a second, and memory stays within
 * what the settings allow. Guest time follows the instruction count here.
 *
 * Guests: arm64 x86-old
 * Boot: ICOUNT=1
 */
#include <sys/stat.h>

#include "lib/stream.h"
#include "lib/test.h"

#define KIB_PER_CPU 1024

FIXTURE(footprint) { };

FIXTURE_SETUP(footprint)
{
	begin_test();
}

FIXTURE_TEARDOWN_PARENT(footprint)
{
	restore_defaults();
}

TEST_F(footprint, nothing_is_lost_at_10000_samples_a_second)
{
	void *code = map_many_slots(SCRATCH "/wide", WIDE_SLOTS);
	struct stream stream = open_stream(0);
	pid_t worker;

	set("counters/0/frequency", "10000");
	start();
	worker = fork_named("worker");
	if (!worker) {
		spin_widely_for_samples(code, 12000);
		stop();
		_exit(0);
	}
	ASSERT_EQ(0, drain_stream(&stream, 65536));
	wait_for(worker);
	TH_LOG("%s samples in %s ns, in %zu records", get("stats/sample_received"),
	       get_field("counters/0/status", "time_running"), stream_profile(&stream)->nr_rows);
	EXPECT_LT(get_field_number("counters/0/status", "time_running"),
		  get_number("stats/sample_received") * 102000);
	EXPECT_EQ(get_number("stats/sample_received"), samples_in(stream_profile(&stream)));
	EXPECT_EQ(0, get_number("stats/folded"));
	EXPECT_EQ(0, get_field_number("counters/0/status", "throttled"));
}

static long meminfo_kib(const char *key)
{
	return strtol(get_field("/proc/meminfo", key), NULL, 10);
}

/* Free pages on the CPUs' own lists are not in MemFree. */
static long free_kib(void)
{
	long kib = meminfo_kib("MemFree");

	for (char *at = get("/proc/zoneinfo"); (at = strstr(at, " count:")); at++)
		kib += strtol(at + strlen(" count:"), NULL, 10) * (getpagesize() / 1024);
	return kib;
}

static long kernel_kib(void)
{
	return -free_kib() - meminfo_kib("AnonPages") - meminfo_kib("Cached");
}

TEST_F(footprint, under_a_mebibyte_per_cpu_beside_the_store)
{
	void *code = map_many_slots(SCRATCH "/wide", WIDE_SLOTS);
	long before, running, store, used;

	set("counters/0/frequency", "10000");
	before = kernel_kib();
	start();
	spin_widely_for_samples(code, 2000);
	running = kernel_kib() - before;
	stop();
	/* The store is what outlasts the run. */
	usleep(100000);
	store = kernel_kib() - before;
	used = running - store;
	TH_LOG("%ld KiB for %d CPU, and %ld KiB for the store", used, online_cpus(), store);
	EXPECT_GT(used, 0);
	EXPECT_LT(used, KIB_PER_CPU * online_cpus());
}

#define FILES		6000
/* A path of PATH_MAX for each of 4096 images. */
#define NAMES_KIB	(4096 * 4)
#define NOISE_KIB	1024

/* Each page fault is a sample: of a new command, in a new file with a long path. */
TEST_F(footprint, grows_only_by_names_whatever_a_program_does)
{
	char *directory = SCRATCH;
	long before, used;

	for (int level = 0; level < 15; level++) {
		directory = format("%s/%0250d", directory, level);
		ASSERT_EQ(0, mkdir(directory, 0700));
	}
	ASSERT_EQ(0, chdir(directory));
	set("counters/0/event", "page-faults:1");
	start();
	before = kernel_kib();
	for (int i = 0; i < FILES; i++) {
		char *name = format("%d", i);
		void *code;

		set_command(name);
		write_code_file(name, 0);
		code = map_code_file(name, NULL);
		slot_function(code, 0)(1);
		munmap(code, CODE_FILE_SIZE);
		unlink(name);
	}
	sleep(2);
	used = kernel_kib() - before;
	stop();
	TH_LOG("%ld KiB more after %d files; %s samples found the table of images full", used, FILES,
	       get("stats/unresolved_images_full"));
	EXPECT_LT(used, NAMES_KIB + NOISE_KIB);
	EXPECT_GE(get_number("stats/sample_received"), FILES);
	EXPECT_TRUE(statistics_add_up());
}

TEST_HARNESS_MAIN
