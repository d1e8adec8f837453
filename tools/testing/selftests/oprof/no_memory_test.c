// SPDX-License-Identifier: GPL-2.0
/*
 * Fail each of the driver's allocations in turn. It shares a guest with
 * stress_test, which ends by looking for leaks.
 *
 * Guests: arm64-debug
 * Boot: MEM=512
 */
#include <limits.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/syscall.h>

#include "lib/test.h"

#define FAILSLAB	"/sys/kernel/debug/failslab/"
#define FAIL_PAGES	"/sys/kernel/debug/fail_page_alloc/"
#define CPU1		"/sys/devices/system/cpu/cpu1/online"

/* Fail only the allocations that have such an address on their stack. */
static void require_caller(uint64_t start, uint64_t end)
{
	set_number(FAILSLAB "require-start", start);
	set_number(FAILSLAB "require-end", end);
	set_number(FAIL_PAGES "require-start", start);
	set_number(FAIL_PAGES "require-end", end);
}

/* From the first function whose line of kallsyms ends in @ending to the one after the last. */
static void require_functions(const char *ending)
{
	FILE *kallsyms = fopen("/proc/kallsyms", "re");
	uint64_t start = UINT64_MAX, end = 0;
	bool matched = false;
	char line[1024], *rest;

	while (fgets(line, sizeof(line), kallsyms)) {
		uint64_t address = strtoull(line, &rest, 16);
		bool matches = (rest[1] == 't' || rest[1] == 'T') && strstr(rest, ending);

		if (matches && address < start)
			start = address;
		if ((matches || (matched && !strchr(ending, '['))) && address > end)
			end = address;
		matched = matches;
	}
	fclose(kallsyms);
	if (start >= end)
		errx(KSFT_FAIL, "kallsyms has no%s", ending);
	require_caller(start, end);
}

FIXTURE(no_memory) { };

FIXTURE_SETUP(no_memory)
{
	begin_test();
	set(FAILSLAB "verbose", "0");
	set(FAILSLAB "ignore-gfp-wait", "N");
	set(FAIL_PAGES "verbose", "0");
	set(FAIL_PAGES "ignore-gfp-wait", "N");
	set(FAIL_PAGES "ignore-gfp-highmem", "N");
	set(FAIL_PAGES "min-order", "0");

	/* Small buffers, as each of their pages is an allocation. */
	set("cpu_buffer_size", "1");
	set("buffer_size", "4096");
	set("counters/0/event", "page-faults:1");
	set("counters/1/event", "cycles:5000000");
	set("backtrace_depth", "8");
}

FIXTURE_TEARDOWN_PARENT(no_memory)
{
	set(FAILSLAB "probability", "0");
	require_caller(0, ULONG_MAX);
	restore_defaults();
}

/*
 * Repeat @prepare and @call, failing the first allocation in @call, then the
 * second, until it makes no more. @call returns 0 or an errno.
 */
static void fail_in_turn(struct __test_metadata *_metadata, void (*prepare)(void),
			 int (*call)(const char *), const char *argument)
{
	int fail_nth = open_file("/proc/thread-self/fail-nth", O_RDWR);
	unsigned int nth = 0, refusals = 0;
	char left[16] = "0";
	int error;

	while (left[0] == '0') {
		char *count = format("%u", ++nth);

		prepare();
		ASSERT_LT(0, pwrite(fail_nth, count, strlen(count), 0));
		error = call(argument);
		ASSERT_LT(0, pread(fail_nth, left, sizeof(left), 0));
		ASSERT_LT(0, pwrite(fail_nth, "0", 1, 0));
		refusals += !!error;
		EXPECT_TRUE(!error || error == ENOMEM || error == EFAULT)
			TH_LOG("%s with allocation %u failing: %s", argument, nth, strerror(error));
	}
	TH_LOG("%s: %u allocations, %u refusals", argument, nth - 1, refusals);
	EXPECT_GT(nth, 1);
	EXPECT_EQ(0, error);
	close(fail_nth);
}

static int write_1(const char *file)
{
	return try_write(file, "1", 1);
}

static int write_0(const char *file)
{
	return try_write(file, "0", 1);
}

static int write_root(const char *file)
{
	return try_write(file, "/", 1);
}

static int enable(const char *file)
{
	int error = write_1(file);

	/* Failing to start leaves nothing running: a setting can be written. */
	return error && write_0("separate") == EBUSY ? EBUSY : error;
}

/* Leaves samples in the CPU's table, some in a file that the driver has not seen. */
static void sample_afresh(void)
{
	void *code;

	set("reset", "1");
	start();
	unlink(SCRATCH "/library");
	write_code_file(SCRATCH "/library", 0);
	code = map_code_file(SCRATCH "/library", NULL);
	slot_function(code, 0)(1);
	munmap(code, CODE_FILE_SIZE);
}

static void stop_after_samples(void)
{
	sample_afresh();
	stop();
}

static void nothing(void)
{
}

TEST_F(no_memory, settings)
{
	fail_in_turn(_metadata, nothing, write_1, "filter/pid");
	fail_in_turn(_metadata, nothing, write_1, "filter/cpus");
	fail_in_turn(_metadata, nothing, write_root, "filter/cgroup");
	fail_in_turn(_metadata, nothing, write_1, "counters/0/count");
}

static void stop_and_reset(void)
{
	stop();
	set("reset", "1");
}

TEST_F(no_memory, starting)
{
	int reader = open_file("buffer", O_RDONLY);

	set("user_stack_size", "256");
	fail_in_turn(_metadata, stop_and_reset, enable, "enable");
	close(reader);
	EXPECT_TRUE(statistics_add_up());
}

static void balance_and_sample(void)
{
	stop();
	if (get_number("stats/sample_stored") != samples_in(read_profile()))
		exit(KSFT_FAIL);
	sample_afresh();
}

TEST_F(no_memory, merging)
{
	fail_in_turn(_metadata, balance_and_sample, write_1, "dump");
	fail_in_turn(_metadata, balance_and_sample, write_0, "enable");
	fail_in_turn(_metadata, balance_and_sample, write_1, "reset");
	stop();
	EXPECT_TRUE(statistics_add_up());
}

TEST_F(no_memory, reading)
{
	static const char * const files[] = { "profile", "stacks", "summary", "counters/0/status" };

	stop_after_samples();
	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		fail_in_turn(_metadata, nothing, try_read, files[i]);
	EXPECT_EQ(get_number("stats/sample_stored"), samples_in(read_profile()));
	fail_in_turn(_metadata, stop_after_samples, try_read, "buffer");
}

static void remove_instance(void)
{
	try_rmdir("a");
}

TEST_F_TIMEOUT(no_memory, making_sessions, 1800)
{
	fail_in_turn(_metadata, remove_instance, try_mkdir, "a");
	fail_in_turn(_metadata, nothing, try_read, "instances/new");
	EXPECT_STREQ("a new", list_sessions());
	EXPECT_EQ(0, try_rmdir("a"));
}

static void unmount(void)
{
	umount(OPROFILEFS);
}

static int mount_at(const char *directory)
{
	return mount("nodev", directory, "oprofilefs", 0, NULL) ? errno : 0;
}

/* Each of a thousand tries makes every file up to the one that fails. */
TEST_F_TIMEOUT(no_memory, mounting, 1800)
{
	ASSERT_EQ(0, try_mkdir("a"));
	fail_in_turn(_metadata, unmount, mount_at, OPROFILEFS);
	EXPECT_EQ(0, try_rmdir("a"));
}

static void unload(void)
{
	syscall(SYS_delete_module, "oprof", O_NONBLOCK);
}

static int load(const char *path)
{
	int fd = open_file(path, O_RDONLY);
	int error = syscall(SYS_finit_module, fd, "", 0) ? errno : 0;

	close(fd);
	return error;
}

TEST_F(no_memory, loading)
{
	unmount();
	require_functions(" do_one_initcall\n");
	fail_in_turn(_metadata, unload, load, "/modules/oprof.ko");
	ASSERT_EQ(0, mount_at(OPROFILEFS));
}

/* fail-nth cannot reach the worker, so these fail all that the driver asks for meanwhile. */
static void starve_the_driver(void)
{
	require_functions("\t[oprof]");
	set(FAILSLAB "times", "-1");
	set(FAILSLAB "probability", "100");
}

TEST_F(no_memory, naming_a_file)
{
	void *code;

	write_code_file(SCRATCH "/library", 0);
	code = map_code_file(SCRATCH "/library", NULL);
	start();
	starve_the_driver();
	slot_function(code, 0)(500 * turns_per_ms());
	/* Longer than the worker's interval. */
	sleep(2);
	set(FAILSLAB "probability", "0");
	EXPECT_GT(get_number("stats/unresolved_busy"), 0);

	/* The same mapping, and yet it has its name now. */
	set("reset", "1");
	spin_slot_for_samples(code, 0, 200);
	stop();
	EXPECT_GT(samples_in(read_profile(), .image = SCRATCH "/library"), 0);
	EXPECT_TRUE(statistics_add_up());
}

TEST_F(no_memory, a_cpu_coming_online)
{
	set(CPU1, "0");
	start();
	starve_the_driver();
	set(CPU1, "1");
	sleep(2);
	set(FAILSLAB "probability", "0");
	EXPECT_STREQ("1", get_field("counters/1/status", "not_counting"));
	stop();
	EXPECT_TRUE(statistics_add_up());
}

TEST_HARNESS_MAIN
