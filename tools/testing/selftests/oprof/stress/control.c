// SPDX-License-Identifier: GPL-2.0
/* Many processes using the driver against each other. Any may be refused; none may hang. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "stress.h"

#define PICK(array) ((array)[random() % (sizeof(array) / sizeof(*(array)))])

static const char * const writes[][2] = {
	{ "enable", "1" }, { "enable", "1" }, { "enable", "1" }, { "enable", "0" },
	{ "enable", "0" }, { "reset", "1" }, { "dump", "1" },
	{ "counters/0/event", "TIMER:200000" }, { "counters/1/event", "page-faults:1" },
	{ "counters/1/event", "none" }, { "counters/2/enabled", "0" },
	{ "counters/2/enabled", "1" }, { "counters/3/event", "junk" },
	{ "backtrace_depth", "0" }, { "backtrace_depth", "127" },
	{ "interval", "0" }, { "interval", "10" }, { "counters/1/event", "off-cpu" },
	{ "user_stack_size", "0" }, { "user_stack_size", "8192" },
	{ "cpu_buffer_size", "1" }, { "cpu_buffer_size", "8192" },
	{ "buffer_size", "1" }, { "buffer_size", "100000" },
	{ "separate", "all" }, { "separate", "none" }, { "separate", "cgroup" },
	{ "filter/pid", "1" }, { "filter/pid", "none" },
	{ "filter/pid", "1,2" }, { "filter/uid", "0" }, { "filter/uid", "none" },
	{ "filter/cgroup", "/" }, { "filter/cgroup", "none" },
	{ "filter/cpus", "1" }, { "filter/cpus", "all" },
};

static const char * const reads[] = {
	"profile", "stacks", "summary", "status", "error_log", "events", "counters/0/status",
	"counters/1/status", "filter/pid", "filter/cgroup", "stats/sample_received",
	"stats/cpu1/sample_stored", "/sys/kernel/debug/oprof/sources",
	"/sys/kernel/debug/oprof/tables", "/sys/kernel/debug/oprof/images",
	"/sys/kernel/debug/oprof/paths", "/sys/kernel/oprof/cpu_type",
};

static void write_something(void)
{
	const char * const *write = PICK(writes);

	try_set(write[0], write[1]);
}

static void read_something(void)
{
	try_read(PICK(reads));
}

static void kill_a_reader(void)
{
	bool starts = random() % 2;
	pid_t reader = fork_named("reader");

	if (!reader) {
		int fd = open_file("buffer", O_RDONLY);
		char bytes[333];

		if (starts)
			try_set("enable", "1");
		while (read(fd, bytes, sizeof(bytes)) >= 0)
			;
		_exit(0);
	}
	usleep(random() % 100000);
	end_child(reader);
}

/* With no mount and no open file, nothing but a race keeps the module in. */
static void remount(void)
{
	umount2(OPROFILEFS, random() % 2 ? MNT_DETACH : 0);
	syscall(SYS_delete_module, "oprof", O_NONBLOCK);
	if (access(OPROFILEFS "/enable", F_OK))
		shell("modprobe oprof 2>&- || true");
	if (access(OPROFILEFS "/enable", F_OK))
		mount("nodev", OPROFILEFS, "oprofilefs", 0, NULL);
}

static void try_to_unload(void)
{
	syscall(SYS_delete_module, "oprof", O_NONBLOCK);
}

static void control_round(void)
{
	static void (*const actions[])(void) = {
		write_something, write_something, write_something, write_something,
		write_something, read_something, read_something, read_something,
		try_to_unload, kill_a_reader,
	};

	if (random() % 25)
		PICK(actions)();
	else
		remount();
}

void everything_at_once(void)
{
	storm(5, 30, control_round);
	while (!umount(OPROFILEFS))
		;
	shell("modprobe oprof; mount -t oprofilefs nodev " OPROFILEFS);
	stop();
	set("filter/pid", "none");
	set("filter/uid", "none");
	set("filter/cgroup", "none");
	set("filter/cpus", "all");
	set("user_stack_size", "0");
	choose_every_source();
	start();
}
