// SPDX-License-Identifier: GPL-2.0
/* oprof top: the report, live. */
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "commands.h"
#include "record/command.h"
#include "record/signals.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/file.h"
#include "util/options.h"
#include "views/live.h"
#include "views/top_screen.h"

#define INTERVAL_DEFAULT	(2 * NSEC_PER_SEC)
#define FIRST_INTERVAL		(500 * NSEC_PER_MSEC)

static const char help[] =
	"Usage: oprof top [OPTION]... [-- COMMAND [ARGUMENT]...]\n"
	"Show where the system's samples fall, live; or those of COMMAND, until it ends.\n"
	"What it prints is shown afterwards.\n\n"
	"  -d, --interval TIME     how long to sample for each screen (default: 2s);\n"
	"                          --duration is the same\n"
	"  -e, --event SPEC        from 'oprof list'; may be repeated\n"
	"  -F, --frequency HZ      samples a second to aim for (default: 1000)\n"
	"  -g, --stacks            also show each row's share with all that it calls\n"
	"  -p, --pid PID,...       only those processes, their threads and descendants\n"
	"      --cgroup PATH       only a cgroup and those below it\n"
	"  -C, --cpus LIST         only on these CPUs\n"
	"      --separate WHAT     offer rows by thread, cpu or thread,cpu\n"
	PLAN_INSTANCE_HELP
	"and the other options of 'oprof record' that say what to sample.\n\n"
	"Keys:\n"
	"  s  sort by self, total or name        b  by function, image, command, line...\n"
	"  /  filter the rows; Esc clears it     e  put the next event first\n"
	"  i  show or hide idle time             a  add the screens up, or stop doing so\n"
	"  p  pause or go on                     q  quit; arrows and page keys scroll\n\n"
	"Examples:\n"
	"  sudo oprof top\n"
	"  sudo oprof top -g -p $(pidof -s postgres)\n";

/* Messages would be drawn over and lost, so they wait until the screen is given back. */
static int hold_messages(void)
{
	int original = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
	int held = memfd_create("messages", 0);

	if (original < 0 || held < 0)
		die("cannot set messages aside: %m");
	dup2(held, STDERR_FILENO);
	close(held);
	return original;
}

static void release_messages(int original)
{
	char bytes[BUFSIZ];
	ssize_t got;

	for (off_t at = 0; (got = pread(STDERR_FILENO, bytes, sizeof(bytes), at)) > 0; at += got)
		write_all(original, bytes, got);
	dup2(original, STDERR_FILENO);
	close(original);
}

/* The terminal is ours, so the command reads nothing and writes among the messages. */
static int prepare_command(struct plan *plan, struct child *child, const sigset_t *mask)
{
	int input = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
	int output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC), err;

	if (input < 0 || output < 0 || nothing < 0)
		die("cannot set the terminal aside: %m");
	dup2(nothing, STDIN_FILENO);
	dup2(STDERR_FILENO, STDOUT_FILENO);
	err = command_prepare(plan, child, mask);
	dup2(input, STDIN_FILENO);
	dup2(output, STDOUT_FILENO);
	close(input);
	close(output);
	close(nothing);
	return err;
}

/* Returns its status, which is 0 if we have ended it. */
static int end_command(struct child *child, int signals)
{
	bool cut_short;

	child_cancel(child);
	cut_short = !child_reap(child);
	child_forward(child, SIGTERM);
	while (!child_reap(child)) {
		int signal = (int)signals_next(signals).ssi_signo;

		if (signal != SIGCHLD)
			child_forward(child, signal);
	}
	setup_end();
	return cut_short ? 0 : child->status;
}

static bool is_told_to_end(int signals, struct child *child)
{
	return signals_next(signals).ssi_signo != SIGCHLD || (child->name && child_reap(child));
}

static int watch(struct live *live, struct screen *screen, u64 interval, int signals,
		 struct child *child)
{
	enum { KEYBOARD, SIGNALS, SAMPLES };
	struct pollfd sources[] = {
		[KEYBOARD] = { STDIN_FILENO, POLLIN, 0 },
		[SIGNALS] = { signals, POLLIN, 0 },
		[SAMPLES] = { collector_fd(live->collector), POLLIN, 0 },
	};
	u64 due = clock_ns(CLOCK_MONOTONIC) + min(interval, FIRST_INTERVAL);
	bool stale = true;

	while (!screen->quits) {
		u64 now, wait;

		if (stale)
			screen_draw(screen, live_model(live), live->span);
		now = clock_ns(CLOCK_MONOTONIC);
		wait = now < due ? min(due - now, NSEC_PER_SEC) : 0;
		poll(sources, ARRAY_SIZE(sources), (int)(wait / NSEC_PER_MSEC) + 1);

		if ((sources[SIGNALS].revents && is_told_to_end(signals, child)) ||
		    sources[KEYBOARD].revents & (POLLHUP | POLLERR))
			break;
		if (sources[SAMPLES].revents && collector_drain(live->collector))
			return -1;
		if (!collector_is_running(live->collector))
			return pr_err("another process stopped the driver");
		stale = screen_read_keys(screen);

		if (clock_ns(CLOCK_MONOTONIC) < due)
			continue;
		if (!screen->paused && live_advance(live, screen->accumulates))
			return -1;
		stale |= !screen->paused;
		due = clock_ns(CLOCK_MONOTONIC) + interval;
	}
	return 0;
}

int cmd_top(int argc, char **argv)
{
	struct screen screen = {};
	int signals, messages, error, status;
	struct child child = {};
	struct live live;
	struct plan plan;
	sigset_t mask;

	plan_parse(&plan, argc, argv, help);
	if (plan.rotate || plan.quiet || strcmp(plan.output, PROFILE_DEFAULT_PATH) != 0)
		usage_error("top saves nothing: -o, -q and --rotate are for 'oprof record'");
	screen.has_stacks = plan.sampling.call_graph != CALL_GRAPH_NONE;

	signals = signals_capture(SIGCHLD, &mask);
	if (screen_open())
		return 1;
	messages = hold_messages();
	error = plan.command ? prepare_command(&plan, &child, &mask) : 0;
	error = error ?: live_open(&live, &plan.sampling);
	if (!error) {
		error = plan.command ? child_release(&child) : 0;
		error = error ?: watch(&live, &screen, plan.duration ?: INTERVAL_DEFAULT, signals,
				       &child);
		if (collector_is_confined(live.collector))
			pr_info(USER_MODE_NOTE);
		live_close(&live);
	}
	screen_close();
	status = plan.command ? end_command(&child, signals) : 0;
	release_messages(messages);
	return status ?: !!error;
}
