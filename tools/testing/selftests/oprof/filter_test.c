// SPDX-License-Identifier: GPL-2.0
/* The filters choose whose samples are kept, and "separate" which are kept apart. */
#include <pthread.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include "lib/test.h"

#define CGROUPS	"/tmp/oprof_test_cgroups"
#define SAMPLES	60

FIXTURE(filter) { };

FIXTURE_SETUP(filter)
{
	begin_test();
	set("counters/0/event", BRISK_TIMER);
}

FIXTURE_TEARDOWN_PARENT(filter)
{
	restore_defaults();
	rmdir(CGROUPS "/chosen/below");
	rmdir(CGROUPS "/chosen");
	rmdir(CGROUPS "/chosen_not");
	umount(CGROUPS);
	rmdir(CGROUPS);
}

static void *spin_as(void *command)
{
	set_command(command);
	spin_for_samples(SAMPLES);
	return NULL;
}

static void spin_in_thread(char *command)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, spin_as, command) || pthread_join(thread, NULL))
		exit(KSFT_FAIL);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static pid_t spin_in_descendant(char *command, int generations)
{
	pid_t pid = fork_named(command);

	if (!pid) {
		if (generations > 1)
			spin_in_descendant(command, generations - 1);
		else
			spin_for_samples(SAMPLES);
		_exit(0);
	}
	wait_for(pid);
	return pid;
}

static uint64_t spun(const char *command)
{
	return samples_in(read_profile(), .command = command, .image = own_program(),
			  .within = RANGE_OF(spin));
}

TEST_F(filter, pid_keeps_a_process_its_threads_and_its_descendants)
{
	pid_t chosen = fork_named("chosen");

	if (!chosen) {
		set_number("filter/pid", getpid());
		start();
		spin_for_samples(SAMPLES);
		spin_in_thread("thread");
		spin_in_descendant("child", 1);
		spin_in_descendant("descendant", 5);
		_exit(0);
	}
	wait_for(chosen);
	spin_for_samples(SAMPLES);
	spin_in_descendant("sibling", 1);
	stop();

	EXPECT_GT(spun("chosen"), 0);
	EXPECT_GT(spun("thread"), 0);
	EXPECT_GT(spun("child"), 0);
	EXPECT_GT(spun("descendant"), 0);
	EXPECT_EQ(0, samples_in(read_profile(), .command = SELF));
	EXPECT_EQ(0, samples_in(read_profile(), .command = "sibling"));
	EXPECT_GE(get_number("stats/sample_filtered"), SAMPLES);
	EXPECT_TRUE(statistics_add_up());
}

/* Returns in a descendant of the chosen process, with a way to end its ancestors. */
static int become_descendant(int generations, int done[2])
{
	int gate[2];
	char byte;

	if (pipe(gate))
		exit(KSFT_FAIL);
	if (fork()) {
		close(gate[1]);
		/* The parent of those that follow: its end takes them out of the tree. */
		_exit(read(gate[0], &byte, 1) != 1);
	}
	close(done[0]);
	while (--generations)
		if (fork())
			_exit(wait(NULL) < 0);
	return gate[1];
}

static void spin_and_be_orphaned(int generations, int done[2])
{
	pid_t chosen = getpid();
	int gate;

	set_number("filter/pid", chosen);
	gate = become_descendant(generations, done);
	start();
	spin_as("in_the_tree");
	if (write(gate, "", 1) != 1)
		exit(KSFT_FAIL);
	while (!kill(chosen, 0))
		usleep(1000);

	/* The orphan itself is noticed at once, and its descendants at the next flush. */
	if (generations > 1)
		set("dump", "1");
	set_command("orphaned");
	spin(50 * turns_per_ms());
	_exit(0);
}

TEST_F(filter, pid_lets_go_of_an_orphan_and_its_descendants)
{
	for (int generations = 1; generations <= 2; generations++) {
		int done[2];
		pid_t chosen;
		char byte;

		set("reset", "1");
		ASSERT_EQ(0, pipe(done));
		chosen = fork_named("chosen");
		if (!chosen)
			spin_and_be_orphaned(generations, done);
		close(done[1]);
		wait_for(chosen);
		ASSERT_EQ(0, read(done[0], &byte, 1));
		stop();
		EXPECT_GT(spun("in_the_tree"), 0);
		EXPECT_EQ(0, samples_in(read_profile(), .command = "orphaned"));
		EXPECT_TRUE(statistics_add_up());
	}
}

TEST_F(filter, pid_is_numbered_as_the_writer_sees_it)
{
	pid_t contained;

	ASSERT_EQ(0, unshare(CLONE_NEWPID));
	contained = fork_named("contained");
	if (!contained) {
		set("filter/pid", "1");
		start();
		spin_for_samples(SAMPLES);
		_exit(0);
	}
	wait_for(contained);
	spin_for_samples(SAMPLES);
	stop();
	EXPECT_GT(spun("contained"), 0);
	EXPECT_EQ(0, samples_in(read_profile(), .command = SELF));
}

static void spin_in_cgroup(const char *cgroup, char *command)
{
	set(format(CGROUPS "%s/cgroup.procs", cgroup), "0");
	spin_as(command);
	set_command(SELF);
}

TEST_F(filter, cgroup_keeps_a_subtree)
{
	ASSERT_EQ(0, mkdir(CGROUPS, 0700));
	ASSERT_EQ(0, mount("none", CGROUPS, "cgroup2", 0, NULL));
	shell("cd " CGROUPS "; mkdir chosen chosen/below chosen_not");
	set("filter/cgroup", "/chosen");
	EXPECT_STREQ("/chosen", get("filter/cgroup"));
	start();
	spin_in_cgroup("/chosen", "chosen");
	spin_in_cgroup("/chosen/below", "below");
	spin_in_cgroup("/chosen_not", "beside");
	spin_in_cgroup("", "above");
	stop();

	EXPECT_GT(spun("chosen"), 0);
	EXPECT_GT(spun("below"), 0);
	EXPECT_EQ(0, samples_in(read_profile(), .command = "beside"));
	EXPECT_EQ(0, samples_in(read_profile(), .command = "above"));
	EXPECT_TRUE(statistics_add_up());
}

/* No flush comes between the move and the work, so a kept verdict would show. */
TEST_F(filter, cgroup_is_followed_at_once_beside_pid)
{
	static const char * const places[][2] = {
		{ "/chosen", "inside" }, { "", "outside" }, { "/chosen", "back" },
	};

	ASSERT_EQ(0, mkdir(CGROUPS, 0700));
	ASSERT_EQ(0, mount("none", CGROUPS, "cgroup2", 0, NULL));
	shell("mkdir " CGROUPS "/chosen");
	set("counters/0/event", "page-faults:1");
	set("filter/cgroup", "/chosen");
	set_number("filter/pid", getpid());
	start();
	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		set(format(CGROUPS "%s/cgroup.procs", places[i][0]), "0");
		set_command(places[i][1]);
		fault_pages(100);
		set_command(SELF);
	}
	stop();
	set(CGROUPS "/cgroup.procs", "0");

	EXPECT_GE(samples_in(read_profile(), .command = "inside"), 100);
	EXPECT_EQ(0, samples_in(read_profile(), .command = "outside"));
	EXPECT_GE(samples_in(read_profile(), .command = "back"), 100);
	EXPECT_CONTAINS(get("summary"),
			format("events counted before the filter, about %" PRIu64 " after",
			       weight_in(read_profile())));
}

TEST_F(filter, cpus_leaves_the_others_alone)
{
	if (online_cpus() < 2)
		SKIP(return, "there is only one CPU");
	set("filter/cpus", "1");
	pin_to_cpu(1);
	start();
	spin_as("on_1");
	pin_to_cpu(0);
	set_command("on_0");
	spin(50 * turns_per_ms());
	stop();
	EXPECT_GT(spun("on_1"), 0);
	EXPECT_EQ(0, spun("on_0"));
	EXPECT_EQ(0, get_number("stats/cpu0/sample_received"));
}

TEST_F(filter, nothing_is_separate_by_default)
{
	struct profile *profile;

	start();
	spin_in_descendant("twin", 1);
	spin_in_descendant("twin", 1);
	stop();
	profile = read_profile();
	EXPECT_EQ(samples_in(profile), samples_in(profile, .pid = "-", .tid = "-", .cpu = "-"));
	for (size_t i = 0; i < profile->nr_rows; i++)
		EXPECT_EQ(profile->rows[i].samples, sum_rows(profile, &profile->rows[i]).samples);
}

TEST_F(filter, separate_thread)
{
	char *self_pid = format("%d", getpid()), *child;
	struct profile *profile;

	set("separate", "thread");
	start();
	spin_for_samples(SAMPLES);
	spin_in_thread(SELF);
	child = format("%d", spin_in_descendant(SELF, 1));
	stop();

	profile = read_profile();
	EXPECT_GT(samples_in(profile, .pid = child, .tid = child), 0);
	EXPECT_GT(samples_in(profile, .pid = self_pid, .tid = self_pid), 0);
	EXPECT_GT(samples_in(profile, .pid = self_pid),
		  samples_in(profile, .pid = self_pid, .tid = self_pid));
	EXPECT_EQ(samples_in(profile), samples_in(profile, .cpu = "-"));
	EXPECT_CONTAINS(get("stacks"), format("\n" SELF ";[tid:%s/%s];", child, child));
}

TEST_F(filter, separate_cpu)
{
	set("separate", "cpu");
	start();
	for (int cpu = 0; cpu < online_cpus(); cpu++) {
		pin_to_cpu(cpu);
		spin_for_samples(SAMPLES);
	}
	stop();
	for (int cpu = 0; cpu < online_cpus(); cpu++) {
		EXPECT_EQ(get_number(format("stats/cpu%d/sample_stored", cpu)),
			  samples_in(read_profile(), .cpu = format("%d", cpu), .pid = "-"));
		EXPECT_CONTAINS(get("stacks"), format("\n" SELF ";[cpu:%d];", cpu));
	}
}

TEST_HARNESS_MAIN
