// SPDX-License-Identifier: GPL-2.0
/* Two members at once, writing whatever they can to whatever they can open. */
#include <err.h>
#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/member.h"
#include "stress.h"

#define WRITES 20

static const char * const words[] = {
	"0", "1", "1", "2", "10", "127", "1024", "4096", "65536", "100000", "4294967295", "-1",
	"none", "all", "clear", "thread", "cgroup", "cpu", "/", "0-1", "default", "TIMER",
	"TIMER:25000", "cycles", "cycles:20000", "instructions", "page-faults:1", "off-cpu",
	"context-switches", "cycles:0:0:1:1",
};

static void write_something(const char *file)
{
	const char *word = words[random() % (sizeof(words) / sizeof(*words))];
	char junk[200];

	for (size_t i = 0; i < sizeof(junk); i++)
		junk[i] = (char)random();
	if (random() % 8)
		try_set(file, random() % 8 ? word : format("%ld", random() % (getpid() + 1)));
	else
		try_write(file, junk, random() % sizeof(junk));
}

/* Reading "buffer" to its end could take for ever. */
static void read_a_little(const char *file)
{
	int fd = open(file, O_RDONLY | O_NONBLOCK);
	char bytes[4096];

	for (int i = 0; i < 4 && read(fd, bytes, sizeof(bytes)) > 0; i++)
		;
	close(fd);
}

static void abuse(const char *session)
{
	const char *target = random() % 4 ? session : random() % 2 ? "" : "/instances/*";
	glob_t files;

	if (glob(format(OPROFILEFS "%s/{*,filter/*,counters/[01]/*}", target), GLOB_BRACE, NULL,
		 &files))
		return;
	for (int i = 0; i < WRITES; i++) {
		write_something(files.gl_pathv[random() % files.gl_pathc]);
		read_a_little(files.gl_pathv[random() % files.gl_pathc]);
	}
	globfree(&files);
}

/* Its counters are inherited, and go with its children in every way that those can end. */
static void make_children(void)
{
	for (int i = 0; i < 4; i++) {
		pid_t child = fork_named("child");

		if (!child) {
			fault_pages(20);
			if (i % 2)
				execlp("count_down", "count_down", "100000", NULL);
			_exit(0);
		}
		if (i < 2)
			wait_for(child);
		else
			end_child(child);
	}
}

static void run_a_session(void)
{
	char *name, *session;
	int keeper = open_new_session(&name);

	session = format("/instances/%s", name);
	use_session(name);
	set("backtrace_depth", random() % 2 ? "32" : "0");
	set("counters/1/event", "page-faults:1");
	set("counters/0/event", HAVE_PMU && random() % 2 ? "cycles" : "TIMER");
	set("counters/0/frequency", "200");
	set_number("filter/pid", getpid());
	start();
	make_children();
	if (!get_number("stats/sample_stored"))
		errx(EXIT_FAILURE, "a member has no samples");

	abuse(session);
	stop();
	abuse(session);
	try_set("filter/pid", format("%d", getpid()));
	try_set("enable", "1");
	make_children();
	if (strstr(get("stacks"), "_[k]"))
		errx(EXIT_FAILURE, "a member has sampled the kernel");
	close(keeper);
}

static void member_round(void)
{
	pid_t member = fork_named("member");

	if (!member) {
		srandom(random() + getpid());
		become(getppid() % 2 ? ALICE : BOB);
		run_a_session();
		_exit(0);
	}
	if (random() % 4 == 0) {
		try_set("/sys/devices/system/cpu/cpu1/online", "0");
		try_set("/sys/devices/system/cpu/cpu1/online", "1");
	}
	wait_for(member);
}

void member_storms(void)
{
	char *before;

	/* At its highest rate the root would leave the members no time. */
	stop();
	set("counters/0/event", "TIMER:2000000");
	set("counters/1/enabled", "0");
	set("counters/2/enabled", "0");
	set("counters/3/enabled", "0");
	start();
	before = all_settings();

	admit_members();
	/* One who looks into a session that has ended keeps it, and so its owner's count, a while. */
	set(PARAMETERS "max_member_sessions", "64");
	storm(4, 1, member_round);
	set(PARAMETERS "max_member_sessions", "4");
	remount_oprofilefs("nogid");
	if (strcmp(before, all_settings()) || strcmp(list_sessions(), "new"))
		errx(EXIT_FAILURE, "the members have changed the root, or left sessions");
}
