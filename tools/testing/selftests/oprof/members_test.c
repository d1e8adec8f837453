// SPDX-License-Identifier: GPL-2.0
/*
 * What the members of gid= can do, and each thing that the threat model says they cannot.
 *
 * Guests: x86 x86-old x86-rt arm64 arm64-debug
 */
#include <glob.h>
#include <linux/capability.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "lib/member.h"
#include "lib/stream.h"
#include "lib/test.h"
#include "tables/forge.h"

#define SAMPLES		40
#define SUID_DUMPABLE	"/proc/sys/fs/suid_dumpable"
#define SETUID_COPY	SCRATCH "/setuid"
#define CGROUP		"/sys/fs/cgroup/member"

/* A child that waits to be let go. */
struct worker {
	pid_t pid;
	int gate;
};

/* SETUID_COPY is this program, told by its name what to do. */
static void __attribute__((constructor)) run_as_setuid_program(void)
{
	bool drops = !strcmp(program_invocation_name, "drops");

	if (!drops && strcmp(program_invocation_name, "keeps") != 0)
		return;
	if (geteuid() || (drops && setuid(getuid())))
		_exit(1);
	spin(200 * turns_per_ms());
	_exit(0);
}

FIXTURE(member) { };

FIXTURE_SETUP(member)
{
	begin_test();
	admit_members();
}

FIXTURE_TEARDOWN_PARENT(member)
{
	/* The test's workers, which keep its sessions, end soon after it. */
	while (strchr(list_sessions(), '@'))
		usleep(10000);
	remove_sessions();
	restore_defaults();
	remount_oprofilefs("nogid");
	set(PARAMETERS "max_instances", "64");
	set(PARAMETERS "max_member_sessions", "4");
	set(PARAMETERS "max_member_rate", "40000");
	set(PARAMETERS "max_member_mib", "128");
	set(SUID_DUMPABLE, "0");
	rmdir(CGROUP);
}

/* Go on as @user, in a new session of theirs. */
static char *begin_session(uid_t user)
{
	char *name;

	act_as(user);
	open_new_session(&name);
	use_session(name);
	return name;
}

static struct worker make_worker(uid_t user, void (*prepare)(void), void (*work)(void))
{
	int gate[2], ready[2];
	char byte = 0;
	pid_t pid;

	if (pipe(gate) || pipe(ready))
		err(KSFT_FAIL, "pipe");
	pid = fork_named("worker");
	if (!pid) {
		become(user);
		if (prepare)
			prepare();
		close(gate[1]);
		if (write(ready[1], &byte, 1) == 1 && read(gate[0], &byte, 1) == 1 && work)
			work();
		_exit(0);
	}
	close(ready[1]);
	if (read(ready[0], &byte, 1) != 1)
		errx(KSFT_FAIL, "the worker has ended");
	return (struct worker){ pid, gate[1] };
}

static void let_work(struct worker worker)
{
	if (write(worker.gate, "", 1) != 1)
		err(KSFT_FAIL, "letting the worker go");
	wait_for(worker.pid);
}

static struct worker start_sampling(void (*work)(void))
{
	struct worker worker = make_worker(getuid(), NULL, work);

	set_number("filter/pid", worker.pid);
	start();
	return worker;
}

static void spin_a_little(void)
{
	spin_for_samples(SAMPLES);
}

static void *spin_as(void *command)
{
	set_command(command);
	spin_a_little();
	return NULL;
}

static uint64_t spun(const char *command)
{
	return samples_in(read_profile(), .command = command, .within = RANGE_OF(spin));
}

static void expect_refusal(struct __test_metadata *_metadata, int error, const char *file,
			   const char *value, const char *cause)
{
	char *before = all_settings();

	EXPECT_EQ(error, try_set(file, value))
		TH_LOG("%s to %s", value, file);
	EXPECT_CONTAINS(last_refusal(), cause);
	EXPECT_STREQ(before, all_settings());
}

static void make_a_family(void)
{
	pthread_t thread;
	int alive[2];
	char byte;

	if (pthread_create(&thread, NULL, spin_as, "thread") || pthread_join(thread, NULL) ||
	    pipe(alive))
		_exit(1);
	if (!fork()) {
		spin_as("child");
		pin_to_cpu(online_cpus() - 1);
		if (!fork())
			spin_as("orphan");
		_exit(0);
	}
	close(alive[1]);
	if (read(alive[0], &byte, 1))
		_exit(1);
}

TEST_F(member, samples_threads_children_and_orphans)
{
	static const char * const events[] = { "none", "TIMER" };

	begin_session(ALICE);
	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		set("reset", "1");
		set("counters/0/event", events[i]);
		let_work(start_sampling(make_a_family));
		spin(50 * turns_per_ms());
		stop();
		EXPECT_GT(spun("thread"), 0);
		EXPECT_GT(spun("child"), 0);
		EXPECT_GT(spun("orphan"), 0);
		EXPECT_EQ(0, samples_in(read_profile(), .command = SELF));
		EXPECT_TRUE(statistics_add_up());
		EXPECT_STREQ(HAVE_PMU && !i ? "cycles" : "TIMER", get_field("counters/0/status", "name"));
	}
}

static void fault_some(void)
{
	fault_pages(500);
}

TEST_F(member, samples_every_page_fault)
{
	begin_session(ALICE);
	set("counters/0/event", "page-faults:1");
	let_work(start_sampling(fault_some));
	stop();
	EXPECT_GE(get_number("stats/sample_stored"), 500);
	EXPECT_EQ(get_field_number("counters/0/status", "events"), get_number("stats/sample_stored"));
}

TEST_F(member, has_to_be_one)
{
	act_as(STRANGER);
	EXPECT_EQ(EPERM, try_read("instances/new"));
	act_as(0);
	EXPECT_CONTAINS(last_refusal(), "ask to join group 500");

	remount_oprofilefs("nogid");
	act_as(ALICE);
	EXPECT_EQ(EPERM, try_read("instances/new"));
	act_as(0);
	EXPECT_CONTAINS(last_refusal(), "CAP_PERFMON");
}

TEST_F(member, a_mount_that_names_no_group_leaves_it)
{
	remount_oprofilefs("nogid");
	ASSERT_EQ(0, mount("nodev", SCRATCH, "oprofilefs", 0, "gid=500"));
	ASSERT_EQ(0, umount(SCRATCH));
	ASSERT_EQ(0, umount(OPROFILEFS));
	ASSERT_EQ(0, mount("nodev", OPROFILEFS, "oprofilefs", 0, NULL));
	remount_oprofilefs("");
	EXPECT_EQ(-1, mount("nodev", SCRATCH, "oprofilefs", 0, "gid=many"));
	EXPECT_EQ(EINVAL, errno);
	EXPECT_CONTAINS(get("/proc/mounts"), ",gid=500 ");
	act_as(ALICE);
	EXPECT_EQ(0, try_read("instances/new"));
}

TEST_F(member, is_refused_the_kernel_and_the_system)
{
	begin_session(ALICE);
	expect_refusal(_metadata, EPERM, "enable", "1", "the whole system needs CAP_PERFMON");
	expect_refusal(_metadata, EPERM, "counters/0/kernel", "1", "kernel mode needs CAP_PERFMON");
	expect_refusal(_metadata, EPERM, "counters/1/event", "TIMER:0:0:1:1", "kernel mode");
	expect_refusal(_metadata, EPERM, "filter/cgroup", "/", "others' processes");
	expect_refusal(_metadata, EPERM, "filter/uid", "1001", "others' processes");

	set_number("filter/pid", make_worker(ALICE, NULL, NULL).pid);
	set("counters/0/event", "off-cpu");
	expect_refusal(_metadata, EPERM, "enable", "1", "off-cpu happens in the kernel");
	set("counters/0/event", "context-switches");
	expect_refusal(_metadata, EPERM, "enable", "1", "happens in the kernel");
	set("counters/0/event", "none");
	EXPECT_STREQ("0", get("counters/0/kernel"));
}

static void hide(void)
{
	prctl(PR_SET_DUMPABLE, 0);
}

static void *stay(void *unused)
{
	pause();
	return NULL;
}

static void add_a_thread(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, stay, NULL);
}

static void expect_no_target(struct __test_metadata *_metadata, pid_t pid, const char *cause)
{
	expect_refusal(_metadata, EPERM, "filter/pid", format("%d", pid), cause);
}

TEST_F(member, is_refused_what_it_could_not_trace)
{
	pid_t own, sibling;

	begin_session(ALICE);
	own = make_worker(ALICE, NULL, NULL).pid;
	expect_no_target(_metadata, 1, "neither yourself nor one that you have started");
	expect_no_target(_metadata, make_worker(BOB, NULL, NULL).pid, "other credentials");
	expect_no_target(_metadata, getpid(), "other credentials");
	expect_no_target(_metadata, make_worker(ALICE, hide, NULL).pid, "not dumpable");
	expect_no_target(_metadata, make_worker(ALICE, add_a_thread, NULL).pid, "has threads");
	expect_refusal(_metadata, EPERM, "filter/pid", format("%d,%d", own, own), "a list");

	sibling = fork_named("sibling");
	if (!sibling)
		_exit(try_set("filter/pid", format("%d", own)) != EPERM);
	wait_for(sibling);
}

static void hide_and_stop(void)
{
	hide();
	raise(SIGSTOP);
}

TEST_F(member, its_target_is_checked_again_at_the_start)
{
	struct worker worker;

	begin_session(ALICE);
	worker = make_worker(ALICE, NULL, hide_and_stop);
	set_number("filter/pid", worker.pid);
	ASSERT_EQ(1, write(worker.gate, "", 1));
	waitpid(worker.pid, NULL, WUNTRACED);
	expect_refusal(_metadata, EPERM, "enable", "1", "not dumpable");
	end_child(worker.pid);
	expect_refusal(_metadata, ESRCH, "enable", "1", "has ended");
}

static void spin_and_hide(void)
{
	spin_as("open");
	hide();
	spin_as("hidden");
}

TEST_F(member, a_task_that_hides_is_no_longer_sampled)
{
	begin_session(ALICE);
	let_work(start_sampling(spin_and_hide));
	stop();
	EXPECT_GT(spun("open"), 0);
	EXPECT_EQ(0, samples_in(read_profile(), .command = "hidden"));
	EXPECT_GE(get_number("stats/sample_filtered"), SAMPLES);
	EXPECT_TRUE(statistics_add_up());
}

static void run_setuid_programs(void)
{
	static const char * const kinds[] = { "keeps", "drops" };

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		pid_t child = fork_named("before");

		if (!child) {
			spin_a_little();
			_exit(execl(SETUID_COPY, kinds[i], NULL));
		}
		wait_for(child);
	}
}

TEST_F(member, nothing_is_sampled_in_a_setuid_program)
{
	ASSERT_EQ(0, mount("none", SCRATCH, "tmpfs", 0, NULL));
	shell(format("cp %s " SETUID_COPY "; chmod 4755 " SETUID_COPY, own_program()));
	begin_session(ALICE);
	set("backtrace_depth", "16");
	for (int dumpable = 0; dumpable <= 1; dumpable++) {
		act_as(0);
		set_number(SUID_DUMPABLE, dumpable);
		act_as(ALICE);
		set("reset", "1");
		let_work(start_sampling(run_setuid_programs));
		stop();
		EXPECT_GT(spun("before"), 0);
		EXPECT_EQ(NULL, strstr(get("stacks"), "setuid"));
		/* Only then does perf leave its counters on. */
		if (dumpable)
			EXPECT_GT(get_number("stats/sample_filtered"), 0);
	}
	act_as(0);
	ASSERT_EQ(0, umount2(SCRATCH, MNT_DETACH));
}

static glob_t files_of(const char *directory)
{
	glob_t files;

	if (glob(format("%s/{*,filter/*,counters/0/*,stats/*,stats/cpu0/*}", directory),
		 GLOB_BRACE | GLOB_MARK, NULL, &files))
		errx(KSFT_FAIL, "%s has no files", directory);
	return files;
}

static bool is_directory(const char *marked)
{
	return marked[strlen(marked) - 1] == '/';
}

static void expect_closed(struct __test_metadata *_metadata, const char *file)
{
	struct stat about;

	ASSERT_EQ(0, stat(file, &about));
	if (about.st_mode & 0400) {
		EXPECT_EQ(EPERM, try_read(file))
			TH_LOG("%s", file);
		EXPECT_CONTAINS(get(MEMBERS_LOG), format("%s: that is not yours", basename(file)));
	}
	if (about.st_mode & 0200) {
		EXPECT_EQ(EPERM, try_set(file, "1"))
			TH_LOG("%s", file);
		EXPECT_CONTAINS(get(MEMBERS_LOG), format("%s: that is not yours", basename(file)));
		EXPECT_EQ(-1, truncate(file, 1));
	}
}

static void expect_all_closed(struct __test_metadata *_metadata, const char *directory)
{
	glob_t files = files_of(directory);

	EXPECT_GT(files.gl_pathc, 50);
	for (size_t i = 0; i < files.gl_pathc; i++)
		if (!is_directory(files.gl_pathv[i]))
			expect_closed(_metadata, files.gl_pathv[i]);
}

TEST_F(member, is_refused_every_file_of_anothers)
{
	char *own, *bobs, *roots_log;

	ASSERT_EQ(0, try_mkdir("roots"));
	roots_log = get("error_log");
	bobs = format(OPROFILEFS "/instances/%s", begin_session(BOB));
	own = begin_session(ALICE);
	expect_all_closed(_metadata, OPROFILEFS);
	expect_all_closed(_metadata, OPROFILEFS "/instances/roots");
	expect_all_closed(_metadata, bobs);
	EXPECT_EQ(EPERM, try_mkdir("mine"));
	EXPECT_CONTAINS(get(MEMBERS_LOG), "open instances/new");
	EXPECT_EQ(EPERM, try_rmdir("roots"));
	EXPECT_STREQ(format("%s new", own), list_sessions());

	/* Nor has any of that gone into a log of theirs. */
	act_as(BOB);
	EXPECT_STREQ("", get(format("%s/error_log", bobs)));
	EXPECT_EQ(NULL, strstr(get(MEMBERS_LOG), "instances: that is not yours"));
	act_as(0);
	EXPECT_STREQ(roots_log, get(OPROFILEFS "/error_log"));
}

static int error_of(long result)
{
	return result < 0 ? errno : 0;
}

static void expect_useless(struct __test_metadata *_metadata, uid_t opener, uid_t user)
{
	int enable, profile, buffer, tables;
	uint64_t cookie = 1;
	char bytes[64];

	act_as(opener);
	enable = open_file("enable", O_RDWR);
	profile = open_file("profile", O_RDONLY);
	buffer = open_file("buffer", O_RDONLY | O_NONBLOCK);
	tables = open_file("unwind_tables", O_RDWR);
	act_as(user);
	EXPECT_EQ(EPERM, error_of(write(enable, "0", 1)));
	EXPECT_EQ(EPERM, error_of(read(enable, bytes, sizeof(bytes))));
	EXPECT_EQ(EPERM, error_of(read(profile, bytes, sizeof(bytes))));
	EXPECT_EQ(EPERM, error_of(read(buffer, bytes, sizeof(bytes))));
	EXPECT_EQ(EPERM, error_of(ioctl(buffer, OPROF_IOC_OPEN_IMAGE, &cookie)));
	EXPECT_EQ(EPERM, error_of(ioctl(buffer, OPROF_IOC_BORROW, 0)));
	EXPECT_EQ(EPERM, error_of(write(tables, "clear", 5)));
	EXPECT_EQ(EPERM, error_of(read(tables, bytes, sizeof(bytes))));
	close(buffer);
}

TEST_F(member, a_descriptor_gives_no_more_than_the_weaker_has)
{
	int kernel, enable;

	expect_useless(_metadata, 0, ALICE);
	begin_session(ALICE);
	expect_useless(_metadata, ALICE, BOB);
	expect_useless(_metadata, ALICE, STRANGER);

	act_as(ALICE);
	set_number("filter/pid", make_worker(ALICE, NULL, NULL).pid);
	kernel = open_file("counters/0/kernel", O_WRONLY);
	enable = open_file("enable", O_WRONLY);
	act_as(0);
	EXPECT_EQ(EPERM, error_of(write(kernel, "1", 1)));
	EXPECT_EQ(EPERM, error_of(write(enable, "1", 1)));
	EXPECT_CONTAINS(last_refusal(), "only its owner");
}

static void work_in_the_kernel(void)
{
	pin_to_cpu(0);
	read_zeroes_for_samples(10);
	spin_a_little();
}

static void expect_only_its_own(struct __test_metadata *_metadata, const char *what,
				const char *bytes, size_t size)
{
	static const char * const secrets[] = { "secret", "read_zero", "_[k]", "\t[kernel]", "ffff" };

	for (size_t i = 0; i < ARRAY_SIZE(secrets); i++) {
		const char *found = memmem(bytes, size, secrets[i], strlen(secrets[i]));

		/* A 64-bit program's own offsets are far shorter than that. */
		while (found && i == ARRAY_SIZE(secrets) - 1 && strspn(found, "0123456789abcdef") != 16)
			found = strstr(found + 1, secrets[i]);
		EXPECT_EQ(NULL, found)
			TH_LOG("%s has %s", what, secrets[i]);
	}
}

TEST_F(member, reads_nothing_of_the_kernel_or_of_others)
{
	const struct oprof_samples_record *row = NULL;
	struct stream stream;
	char *directory;
	glob_t files;
	pid_t other;

	shell("cp $(which burn) " SCRATCH "/secret");
	other = fork_named("secret");
	if (!other) {
		pin_to_cpu(0);
		_exit(execl(SCRATCH "/secret", "secret", "999000", NULL));
	}
	start();
	directory = format(OPROFILEFS "/instances/%s", begin_session(ALICE));
	set("backtrace_depth", "127");
	stream = open_stream(O_NONBLOCK);
	let_work(start_sampling(work_in_the_kernel));

	/* The session remembers who has stopped it. */
	act_as(0);
	end_child(other);
	other = fork_named("secret");
	if (!other)
		_exit(try_set("enable", "0"));
	wait_for(other);
	files = files_of(directory);
	act_as(ALICE);
	EXPECT_CONTAINS(get("status"), "stopped_by");
	EXPECT_GT(spun("worker"), 0);
	for (size_t i = 0; i < files.gl_pathc; i++) {
		const char *file = files.gl_pathv[i];

		/* The table of events describes the kernel's, in words. */
		if (!is_directory(file) && strcmp(basename(file), "events") != 0 && !try_read(file))
			expect_only_its_own(_metadata, file, get(file), strlen(get(file)));
	}

	drain_stream(&stream, 4096);
	EXPECT_EQ(NULL, memmem(stream.bytes, stream.size, "secret", 6));
	EXPECT_EQ(NULL, next_record(&stream, NULL, OPROF_RECORD_SYMBOL));
	while ((row = next_record(&stream, row, OPROF_RECORD_SAMPLES)))
		for (unsigned int i = 0; i < row->key.depth; i++)
			EXPECT_NE(find_image(&stream, "[kernel]")->id, OPROF_FRAME_IMAGE(row->frames[i]));
}

static bool gets_python(void)
{
	struct oprof_unwind_table *table = forge_table(SCRATCH "/python",
						       &(struct oprof_unwind_rule){}, 1);

	table = realloc(table, table->size + sizeof(struct oprof_python));
	table->python_size = sizeof(struct oprof_python);
	memset((char *)table + table->size, 0, table->python_size);
	table->size += table->python_size;
	table->checksum = oprof_unwind_checksum(table);
	if (try_write("unwind_tables", table, table->size))
		errx(KSFT_FAIL, "the table is refused: %s", last_refusal());
	free(table);
	return strstr(get("unwind_tables"), "python=1");
}

TEST_F(member, nobody_else_reads_its_memory_as_python_names)
{
	write_code_file(SCRATCH "/python", 0);
	begin_session(ALICE);
	EXPECT_TRUE(gets_python());
	act_as(0);
	EXPECT_TRUE(gets_python());
	keep_capabilities(~(1ULL << CAP_SYS_PTRACE));
	EXPECT_FALSE(gets_python());
	EXPECT_CONTAINS(last_refusal(), "needs CAP_SYS_PTRACE");
}

TEST_F(member, at_the_limit_of_sessions_stops_nobody_else)
{
	char *name;
	int last;

	set(PARAMETERS "max_instances", "1");
	set(PARAMETERS "max_member_sessions", "2");
	begin_session(ALICE);
	last = open_new_session(&name);
	EXPECT_EQ(EDQUOT, try_read(OPROFILEFS "/instances/new"));
	EXPECT_CONTAINS(get(MEMBERS_LOG), "max_member_sessions");

	begin_session(BOB);
	let_work(start_sampling(spin_a_little));
	EXPECT_GT(spun("worker"), 0);
	act_as(0);
	EXPECT_EQ(0, try_mkdir("roots"));

	act_as(ALICE);
	close(last);
	EXPECT_EQ(0, try_read(OPROFILEFS "/instances/new"));
}

TEST_F(member, has_a_limited_rate)
{
	set(PARAMETERS "max_member_rate", "100");
	begin_session(ALICE);
	set_number("filter/pid", make_worker(ALICE, NULL, NULL).pid);
	expect_refusal(_metadata, EDQUOT, "enable", "1", "max_member_rate");
	set("counters/0/event", "TIMER:1000000");
	expect_refusal(_metadata, EDQUOT, "enable", "1", "1000 samples a second");

	/* Nobody can tell beforehand how often this will happen. */
	set("counters/0/event", "page-faults:1");
	let_work(start_sampling(fault_some));
	stop();
	EXPECT_GT(get_number("stats/sample_stored"), 0);
	EXPECT_GT(get_number("stats/sample_lost_rate_limit"), 0);
	EXPECT_TRUE(statistics_add_up());
}

TEST_F(member, has_limited_memory)
{
	int opened = 0, fd, last = -1;

	set(PARAMETERS "max_member_mib", "1");
	begin_session(ALICE);
	expect_refusal(_metadata, EDQUOT, "buffer_size", "2097153", "more than 2097152");
	expect_refusal(_metadata, EDQUOT, "cpu_buffer_size", "32769", "more than 32768");
	expect_refusal(_metadata, EDQUOT, "user_stack_size", "65537", "more than 65536");

	for (; opened < 500 && (fd = open_file("profile", O_RDONLY)) >= 0; opened++)
		last = fd;
	EXPECT_EQ(EDQUOT, errno);
	EXPECT_CONTAINS(last_refusal(), "max_member_mib");
	begin_session(ALICE);
	EXPECT_EQ(EDQUOT, try_read("summary"));
	close(last);
	EXPECT_EQ(0, try_read("summary"));
	ASSERT_GE(open_file("summary", O_RDONLY), 0);
	begin_session(BOB);
	EXPECT_EQ(0, try_read("summary"));
}

TEST_F(member, pays_for_its_buffers)
{
	struct worker worker;
	uint64_t before;

	set("/sys/fs/cgroup/cgroup.subtree_control", "+memory");
	ASSERT_EQ(0, mkdir(CGROUP, 0755));
	set(CGROUP "/cgroup.procs", "0");
	begin_session(ALICE);
	worker = make_worker(ALICE, NULL, NULL);
	set_number("filter/pid", worker.pid);
	before = get_number(CGROUP "/memory.current");
	start();
	EXPECT_GT(get_field_number("status", "memory"), 4 << 20);
	/* The cgroup counts in batches, of which some may be left from before. */
	EXPECT_GT(get_number(CGROUP "/memory.current") + (1 << 20),
		  before + get_field_number("status", "memory"));
	end_child(worker.pid);
}

static void spin_on_the_second_cpu(void)
{
	pin_to_cpu(1);
	spin_a_little();
}

TEST_F(member, is_sampled_on_a_cpu_that_was_away)
{
	struct worker worker;

	begin_session(ALICE);
	worker = start_sampling(spin_on_the_second_cpu);
	act_as(0);
	set("/sys/devices/system/cpu/cpu1/online", "0");
	set("/sys/devices/system/cpu/cpu1/online", "1");
	let_work(worker);
	EXPECT_GT(spun("worker"), 0);
	EXPECT_STREQ("none", get_field("counters/0/status", "not_counting"));
}

TEST_HARNESS_MAIN
