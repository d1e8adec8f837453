// SPDX-License-Identifier: GPL-2.0
/* Profiling takes CAP_PERFMON or CAP_SYS_ADMIN in the initial user namespace. */
#include <linux/capability.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include "lib/test.h"

#define NOBODY		65534
#define EVERYTHING	(~0ULL)
#define PROFILING	(1ULL << CAP_PERFMON | 1ULL << CAP_SYS_ADMIN)

FIXTURE(privilege) { };

FIXTURE_SETUP(privilege)
{
	begin_test();
}

FIXTURE_TEARDOWN_PARENT(privilege)
{
	restore_defaults();
}

static int open_error(const char *file)
{
	int fd = open_file(file, O_RDONLY);

	return fd < 0 ? errno : close(fd);
}

static void expect_no_access(struct __test_metadata *_metadata)
{
	static const char * const readable[] = {
		"profile", "stacks", "summary", "buffer", "status", "stats/sample_received",
	};
	static const char * const writable[] = {
		"enable", "reset", "dump", "counters/0/count", "backtrace_depth", "filter/pid",
	};

	for (size_t i = 0; i < ARRAY_SIZE(readable); i++) {
		EXPECT_EQ(EPERM, open_error(readable[i]))
			TH_LOG("%s", readable[i]);
	}
	for (size_t i = 0; i < ARRAY_SIZE(writable); i++) {
		EXPECT_EQ(EPERM, try_set(writable[i], "1"))
			TH_LOG("%s", writable[i]);
	}
}

static void expect_no_access_as_nobody(struct __test_metadata *_metadata)
{
	char *before = all_settings();

	ASSERT_EQ(0, seteuid(NOBODY));
	expect_no_access(_metadata);
	ASSERT_EQ(0, seteuid(0));
	EXPECT_STREQ(before, all_settings());
	EXPECT_CONTAINS(last_refusal(), "CAP_PERFMON");
}

TEST_F(privilege, an_ordinary_user_is_refused)
{
	struct stat root;

	ASSERT_EQ(0, stat(OPROFILEFS, &root));
	EXPECT_EQ(0700, root.st_mode & 07777);
	expect_no_access_as_nobody(_metadata);
}

TEST_F(privilege, file_modes_grant_nothing)
{
	shell("chmod -R a+rwX " OPROFILEFS);
	expect_no_access_as_nobody(_metadata);
	/* The modes go with the last mount. */
	ASSERT_EQ(0, umount(OPROFILEFS));
	ASSERT_EQ(0, mount("nodev", OPROFILEFS, "oprofilefs", 0, NULL));
}

TEST_F(privilege, root_without_the_capabilities_is_refused)
{
	keep_capabilities(~PROFILING);
	expect_no_access(_metadata);
}

static void expect_to_profile(struct __test_metadata *_metadata)
{
	start();
	spin_for_samples(30);
	stop();
	EXPECT_GT(samples_in(read_profile(), .image = own_program()), 0);
}

TEST_F(privilege, cap_perfmon_is_enough)
{
	keep_capabilities(1ULL << CAP_PERFMON);
	expect_to_profile(_metadata);
}

TEST_F(privilege, cap_perfmon_is_enough_for_any_user)
{
	char *name;

	ASSERT_EQ(0, seteuid(NOBODY));
	keep_capabilities(1ULL << CAP_PERFMON);
	expect_to_profile(_metadata);
	EXPECT_EQ(EACCES, try_set("summary", "1"));
	EXPECT_EQ(0, try_mkdir("mine"));
	EXPECT_EQ(0, try_set("instances/mine/counters/0/event", "TIMER"));
	EXPECT_EQ(0, try_rmdir("mine"));
	EXPECT_EQ(0, close(open_new_session(&name)));
}

TEST_F(privilege, cap_sys_admin_is_enough)
{
	keep_capabilities(1ULL << CAP_SYS_ADMIN);
	expect_to_profile(_metadata);
}

TEST_F(privilege, is_checked_again_in_the_write_to_enable)
{
	int fd = open_file("enable", O_WRONLY);

	ASSERT_GE(fd, 0);
	keep_capabilities(~PROFILING);
	EXPECT_EQ(-1, write(fd, "1", 1));
	EXPECT_EQ(EPERM, errno);
	keep_capabilities(EVERYTHING);
	EXPECT_STREQ("0", get("enable"));
}

static void become_root_of_a_user_namespace(struct __test_metadata *_metadata)
{
	ASSERT_EQ(0, unshare(CLONE_NEWUSER | CLONE_NEWNS));
	set("/proc/self/uid_map", "0 0 1");
}

TEST_F(privilege, root_of_a_user_namespace_is_refused)
{
	become_root_of_a_user_namespace(_metadata);
	expect_no_access(_metadata);
}

TEST_F(privilege, a_user_namespace_cannot_mount_it)
{
	become_root_of_a_user_namespace(_metadata);
	ASSERT_EQ(0, mount("none", SCRATCH, "tmpfs", 0, NULL));
	EXPECT_EQ(-1, mount("none", SCRATCH, "oprofilefs", 0, NULL));
	EXPECT_EQ(EPERM, errno);
}

TEST_HARNESS_MAIN
