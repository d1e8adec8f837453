// SPDX-License-Identifier: GPL-2.0
/* Sessions besides the root: how they come and go, and that they leave each other alone. */
#include <linux/oprof.h>
#include <sys/ioctl.h>
#include <sys/mount.h>

#include "lib/stream.h"
#include "lib/test.h"

#define LIMIT	"/sys/module/oprof/parameters/max_instances"
#define LIST	"find * | sort | xargs stat -c '%N %A'"

FIXTURE(instances) { };

FIXTURE_SETUP(instances)
{
	begin_test();
}

FIXTURE_TEARDOWN_PARENT(instances)
{
	set(LIMIT, "64");
	remove_sessions();
	restore_defaults();
}

static void make_and_use(const char *name)
{
	if (try_mkdir(name))
		err(KSFT_FAIL, "mkdir %s", name);
	use_session(name);
}

static void start_briskly(void)
{
	set("counters/0/event", BRISK_TIMER);
	start();
}

static uint64_t spun(const char *command)
{
	return samples_in(read_profile(), .command = command, .image = own_program(),
			  .within = RANGE_OF(spin));
}

static void expect_to_sample(struct __test_metadata *_metadata)
{
	uint64_t before = spun(SELF);

	EXPECT_STREQ("1", get("enable"));
	spin_for_samples(100);
	EXPECT_GT(spun(SELF), before);
}

TEST_F(instances, one_has_the_files_of_the_root)
{
	ASSERT_EQ(0, try_mkdir("a"));
	shell("cd " OPROFILEFS "; " LIST " | grep -v instances >" SCRATCH "/root");
	shell("cd " OPROFILEFS "/instances/a; " LIST " >" SCRATCH "/instance");
	EXPECT_CONTAINS(get(SCRATCH "/root"), "stats/cpu0/folded");
	EXPECT_STREQ(get(SCRATCH "/root"), get(SCRATCH "/instance"));
}

TEST_F(instances, one_starts_with_default_settings_and_the_roots_sizes)
{
	char *expected;

	set("buffer_size", "7777");
	set("buffer_watershed", "777");
	set("cpu_buffer_size", "77");
	expected = all_settings();
	set("counters/0/event", "page-faults:5");
	set("backtrace_depth", "9");
	set("filter/pid", "1");
	make_and_use("a");
	EXPECT_STREQ(expected, all_settings());
}

TEST_F(instances, buffers_last_from_the_first_run_until_a_reset)
{
	make_and_use("a");
	set("counters/0/event", BRISK_TIMER);
	get("profile");
	EXPECT_EQ(0, get_field_number("status", "memory"));
	start();
	stop();
	EXPECT_GT(get_field_number("status", "memory"), get_number("buffer_size") * sizeof(long));
	set("reset", "1");
	EXPECT_EQ(0, get_field_number("status", "memory"));
}

static long free_kib(void)
{
	return strtol(get_field("/proc/meminfo", "MemFree"), NULL, 10);
}

/* The same by the kernel's own account. One CPU's tables alone would be 800 KiB. */
TEST_F(instances, those_that_never_ran_take_little_memory)
{
	long before = free_kib(), each;

	for (int i = 0; i < 64; i++)
		ASSERT_EQ(0, try_mkdir(format("s%d", i)));
	each = (before - free_kib()) / 64;
	TH_LOG("%ld KiB each", each);
	EXPECT_LT(each, 800);
}

TEST_F(instances, a_bad_name_is_refused_with_the_rule)
{
	static const char * const bad[] = { "a b", "-a", ".a", "@1", "a\nb", "caf\xc3\xa9", "a;b" };

	start_briskly();
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		EXPECT_EQ(EINVAL, try_mkdir(bad[i]));
		EXPECT_CONTAINS(last_refusal(), "] instances/");
		EXPECT_CONTAINS(last_refusal(), "cannot name a session");
	}
	for (int length = 33; length <= 255; length += 111) {
		EXPECT_EQ(ENAMETOOLONG, try_mkdir(format("%0*d", length, 0)));
		EXPECT_CONTAINS(last_refusal(), "at most 32 characters");
	}
	EXPECT_EQ(EEXIST, try_mkdir("new"));
	EXPECT_STREQ("new", list_sessions());

	EXPECT_EQ(0, try_mkdir("A_b-1.2"));
	EXPECT_EQ(EEXIST, try_mkdir("A_b-1.2"));
	EXPECT_EQ(0, try_mkdir(format("%032d", 0)));
	EXPECT_NE(0, try_mkdir("A_b-1.2/inner"));
	expect_to_sample(_metadata);
}

TEST_F(instances, the_65th_is_refused_until_the_limit_is_raised)
{
	start_briskly();
	for (int i = 0; i < 64; i++)
		ASSERT_EQ(0, try_mkdir(format("s%d", i)));
	EXPECT_EQ(ENOSPC, try_mkdir("more"));
	EXPECT_CONTAINS(last_refusal(), "instances/more: there are 64 sessions");
	EXPECT_EQ(ENOSPC, try_read("instances/new"));
	EXPECT_CONTAINS(last_refusal(), "max_instances");
	expect_to_sample(_metadata);

	ASSERT_EQ(0, try_rmdir("s0"));
	EXPECT_EQ(0, try_mkdir("more"));
	set(LIMIT, "65");
	EXPECT_EQ(0, try_mkdir("s0"));
}

static void expect_busy(struct __test_metadata *_metadata, const char *name, const char *reason)
{
	EXPECT_EQ(EBUSY, try_rmdir(name));
	EXPECT_CONTAINS(strrchr(get(OPROFILEFS "/error_log"), '['), reason);
}

TEST_F(instances, rmdir_waits_for_the_run_and_the_open_files)
{
	static const char * const files[] = { "enable", "profile", "cpu_type", "stats/folded" };
	int fd;

	make_and_use("a");
	start_briskly();
	expect_busy(_metadata, "a", "is running");
	expect_to_sample(_metadata);
	stop();

	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		fd = open_file(files[i], O_RDONLY);
		expect_busy(_metadata, "a", "is open");
		close(fd);
	}
	fd = open_file("buffer", O_RDONLY);
	expect_busy(_metadata, "a", format("process %d (" SELF ")", getpid()));
	close(fd);

	fd = open_file("enable", O_PATH);
	EXPECT_EQ(0, try_rmdir("a"));
	EXPECT_STREQ("new", list_sessions());
	EXPECT_EQ(ENOENT, try_set(format("/proc/self/fd/%d", fd), "1"));
}

TEST_F(instances, a_named_one_outlives_the_mount)
{
	make_and_use("a");
	set("backtrace_depth", "5");
	start_briskly();
	ASSERT_EQ(0, umount(OPROFILEFS));
	ASSERT_EQ(0, mount("nodev", OPROFILEFS, "oprofilefs", 0, NULL));
	EXPECT_STREQ("a new", list_sessions());
	EXPECT_STREQ("5", get("backtrace_depth"));
	expect_to_sample(_metadata);
}

TEST_F(instances, a_private_one_ends_with_the_last_close)
{
	char *name, *other;
	int keeper = open_new_session(&name), copy = dup(keeper);

	close(open_new_session(&other));
	EXPECT_STRNE(name, other);
	use_session(name);
	expect_busy(_metadata, name, "is open");
	start_briskly();
	close(keeper);
	EXPECT_STREQ(format("%s new", name), list_sessions());
	expect_to_sample(_metadata);
	close(copy);
	EXPECT_STREQ("new", list_sessions());
}

TEST_F(instances, files_that_outlast_one_keep_its_samples_and_start_nothing)
{
	char *name, text[4096] = "";
	int keeper = open_new_session(&name), enable, profile;
	struct stream stream;
	uint64_t samples;

	use_session(name);
	stream = open_stream(0);
	enable = open_file("enable", O_WRONLY);
	start_briskly();
	spin_for_samples(100);
	samples = spun(SELF);
	profile = open_file("profile", O_RDONLY);
	close(keeper);

	EXPECT_EQ(-1, write(enable, "1", 1));
	EXPECT_EQ(ENODEV, errno);
	ASSERT_LT(0, read(profile, text, sizeof(text) - 1));
	EXPECT_CONTAINS(text, own_program());
	/* No later run can end, so the reader is not left to wait for one. */
	EXPECT_EQ(0, drain_stream(&stream, 4096));
	EXPECT_EQ(0, drain_stream(&stream, 4096));
	EXPECT_GE(samples_in(stream_profile(&stream), .command = SELF, .image = own_program(),
			     .within = RANGE_OF(spin)), samples);
}

TEST_F(instances, they_differ_in_events_filters_depth_and_reader)
{
	struct stream stream;
	pid_t child;

	make_and_use("faults");
	set("counters/0/event", "page-faults:1");
	stream = open_stream(0);
	start();
	use_session(NULL);
	start_briskly();
	make_and_use("deep");
	set("backtrace_depth", "8");

	child = fork_named("child");
	if (!child) {
		set_number("filter/pid", getpid());
		start_briskly();
		spin_for_samples(100);
		read_zeroes_for_samples(100);
		fault_pages(500);
		_exit(0);
	}
	wait_for(child);
	spin_for_samples(100);

	stop();
	EXPECT_GT(spun("child"), 0);
	EXPECT_EQ(samples_in(read_profile()) - get_number("stats/late"),
		  samples_in(read_profile(), .command = "child"));
	EXPECT_CONTAINS(get("stacks"), "_[k];");
	EXPECT_TRUE(statistics_add_up());
	set("reset", "1");

	use_session(NULL);
	stop();
	EXPECT_GT(spun("child"), 0);
	EXPECT_GT(spun(SELF), 0);
	EXPECT_EQ(get_number("stats/sample_received"), samples_in(read_profile(), .event = "TIMER"));
	EXPECT_NULL(strstr(get("stacks"), "_[k];"));
	EXPECT_TRUE(statistics_add_up());

	use_session("faults");
	stop();
	EXPECT_EQ(0, drain_stream(&stream, 65536));
	EXPECT_GE(samples_in(stream_profile(&stream), .command = "child"), 500);
	EXPECT_EQ(get_number("stats/sample_received"),
		  samples_in(stream_profile(&stream), .event = "page-faults"));
	EXPECT_TRUE(statistics_add_up());
}

TEST_F(instances, each_has_its_own_error_log)
{
	char *roots = get("error_log");

	make_and_use("a");
	EXPECT_STREQ("", get("error_log"));
	EXPECT_EQ(EINVAL, try_set("counters/0/count", "junk"));
	EXPECT_CONTAINS(last_refusal(), "] counters/0/count: \"junk\"");
	use_session(NULL);
	EXPECT_STREQ(roots, get("error_log"));
}

TEST_F(instances, making_and_removing_take_the_capability)
{
	ASSERT_EQ(0, try_mkdir("a"));
	keep_capabilities(0);
	EXPECT_EQ(EPERM, try_mkdir("b"));
	EXPECT_EQ(EPERM, try_rmdir("a"));
	EXPECT_EQ(EPERM, try_read("instances/new"));
	EXPECT_EQ(EPERM, try_read("instances/a/profile"));
	keep_capabilities(~0ULL);
	EXPECT_STREQ("a new", list_sessions());
}

static int borrow_and_sample(void)
{
	int buffer = open_file("buffer", O_RDONLY);

	if (ioctl(buffer, OPROF_IOC_BORROW, 0))
		err(KSFT_FAIL, "OPROF_IOC_BORROW");
	set_number("filter/pid", getpid());
	set("filter/cgroup", "none");
	set("buffer_size", "9999");
	start_briskly();
	spin_for_samples(30);
	return buffer;
}

TEST_F(instances, a_borrowed_session_is_put_back_when_its_reader_goes)
{
	char *before;
	int buffer;

	set("counters/1/event", "page-faults:7");
	set("filter/pid", "1");
	set("filter/cgroup", "/");
	before = all_settings();
	buffer = borrow_and_sample();

	make_and_use("a");
	EXPECT_EQ(524288, get_number("buffer_size"));
	use_session(NULL);

	close(buffer);
	EXPECT_STREQ(before, all_settings());
	EXPECT_EQ(0, get_number("stats/sample_received"));
	EXPECT_EQ(0, read_profile()->nr_rows);
}

TEST_F(instances, a_session_that_was_given_back_stays_as_it_is)
{
	int buffer = borrow_and_sample();

	EXPECT_EQ(-1, ioctl(buffer, OPROF_IOC_BORROW, 0));
	EXPECT_EQ(EBUSY, errno);
	EXPECT_EQ(0, ioctl(buffer, OPROF_IOC_GIVE_BACK, 0));
	close(buffer);
	EXPECT_EQ(9999, get_number("buffer_size"));
	EXPECT_GT(spun(SELF), 0);
}

TEST_HARNESS_MAIN
