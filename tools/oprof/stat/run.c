// SPDX-License-Identifier: GPL-2.0
#include <poll.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "record/child.h"
#include "record/signals.h"
#include "stat/run.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/file.h"

#define NEVER (~0ULL)

struct run {
	struct counting *counting;
	struct counters counters;
	struct child child;
	int signals;
	u32 nr_ended;		/* of the processes, which are waited for in turn */
	int process;		/* the pidfd of the next, or -1 */
	u64 start;
};

int counting_add_event(struct counting *counting, const char *spec)
{
	if (counting->nr_events == EVENTS_MAX)
		return pr_err("at most %d events can be counted", EVENTS_MAX);
	return event_from_spec(array_push(counting->events, counting->nr_events), spec);
}

static void list_targets(struct run *run)
{
	const struct counting *counting = run->counting;
	struct ids *targets = &run->counters.targets;

	if (counting->scope == SCOPE_COMMAND)
		ids_add(targets, run->child.command);
	for (u32 i = 0; i < counting->ids.count; i++) {
		if (counting->scope == SCOPE_PROCESSES)
			ids_add_threads_of(targets, counting->ids.values[i]);
		else
			ids_add(targets, counting->ids.values[i]);
	}
}

/* Returns false once all have ended. */
static bool watch_next_process(struct run *run)
{
	const struct ids *processes = &run->counting->ids;

	if (run->process >= 0)
		close(run->process);
	run->process = -1;
	while (run->nr_ended < processes->count) {
		run->process = (int)syscall(SYS_pidfd_open, processes->values[run->nr_ended++], 0);
		if (run->process >= 0 || errno != ESRCH)
			return true;
	}
	return false;
}

/* Returns true if it is a reason to stop. */
static bool handle_signal(struct run *run)
{
	struct signalfd_siginfo info = signals_next(run->signals);

	if (info.ssi_signo == SIGCHLD)
		return run->counting->command && child_reap(&run->child);
	if (info.ssi_code != SI_KERNEL)
		child_forward(&run->child, (int)info.ssi_signo);
	run->counting->was_interrupted = true;
	return true;
}

static u64 elapsed(const struct run *run)
{
	return clock_ns(CLOCK_MONOTONIC) - run->start;
}

/* Returns false if the run ends before @deadline. */
static bool lasts_until(struct run *run, u64 deadline)
{
	for (;;) {
		u64 now = elapsed(run), left = deadline - min(deadline, now);
		struct timespec timeout = { (time_t)(left / NSEC_PER_SEC), (long)(left % NSEC_PER_SEC) };
		struct pollfd fds[] = {
			{ .fd = run->signals, .events = POLLIN },
			{ .fd = run->process, .events = POLLIN },
		};
		int ready = ppoll(fds, ARRAY_SIZE(fds), deadline == NEVER ? NULL : &timeout, NULL);

		if (!ready)
			return true;
		if (ready < 0 && errno != EINTR)
			die("cannot wait for signals: %m");
		if ((fds[0].revents && handle_signal(run)) ||
		    (fds[1].revents && !watch_next_process(run)))
			return false;
	}
}

static void count_to_the_end(struct run *run)
{
	const struct counting *counting = run->counting;
	struct progress progress = { .counters = &run->counters };
	u64 end = counting->duration ?: NEVER, interval = counting->interval;

	while (!progress.is_last) {
		u64 next = interval ? min((progress.now / interval + 1) * interval, end) : end;

		progress.is_last = !lasts_until(run, next) || next == end;
		progress.interval_start = progress.now;
		progress.now = elapsed(run);
		counters_read(&run->counters);
		if (counting->report(counting, &progress))
			break;
	}
}

/* The kernel takes the counters from such a program as it starts, and they stay near 0. */
static bool is_hidden(const char *name)
{
	char *path = find_program(name);
	struct statvfs filesystem;
	struct stat file;
	bool hidden = false;

	if (!access(path, X_OK) && !stat(path, &file) && !statvfs(path, &filesystem)) {
		mode_t mode = filesystem.f_flag & ST_NOSUID ? 0 : file.st_mode;

		hidden = (mode & S_ISUID && file.st_uid != geteuid()) ||
			 (mode & S_ISGID && file.st_gid != getegid()) || access(path, R_OK);
	}
	free(path);
	return hidden;
}

static int begin(struct run *run, const sigset_t *mask)
{
	const struct counting *counting = run->counting;

	if (counting->scope == SCOPE_COMMAND && is_hidden(counting->command[0]))
		return pr_err("the kernel hides %s, which changes its user or group, or cannot be read: count as that user, or the whole system",
			      counting->command[0]);
	if (counting->command && child_prepare(&run->child, counting->command, mask))
		return -1;
	if (counting->command && !run->child.command)
		return child_release(&run->child) ?: -1;
	if (counting->scope == SCOPE_PROCESSES && !watch_next_process(run))
		return pr_err("the process has ended");
	list_targets(run);
	if (counters_open(&run->counters)) {
		for (u32 i = 0; i < counting->nr_events; i++)
			pr_err("cannot count %s: %s", counting->events[i].name,
			       counting->events[i].problem);
		return -1;
	}

	run->start = clock_ns(CLOCK_MONOTONIC);
	counters_start(&run->counters);
	return counting->command ? child_release(&run->child) : 0;
}

/* One that outlasts the counting is ended, and that is no failure. */
static int wait_for_command(struct run *run)
{
	struct child *child = &run->child;
	bool cut_short = !run->counting->was_interrupted && !child_reap(child);

	if (cut_short)
		child_forward(child, SIGTERM);
	while (!child_reap(child))
		handle_signal(run);
	return cut_short && child->status == 128 + SIGTERM ? 0 : child->status;
}

int counting_run(struct counting *counting)
{
	/* The signals stay blocked, so that none is lost between two runs. */
	static int signals = -1;
	static sigset_t mask;
	struct run run = {
		.counting = counting,
		.counters = {
			.events = counting->events,
			.nr_events = counting->nr_events,
			.scope = counting->scope,
		},
		.process = -1,
	};
	int err;

	if (signals < 0)
		signals = signals_capture(SIGCHLD, &mask);
	run.signals = signals;
	err = begin(&run, &mask);
	if (err)
		child_cancel(&run.child);
	else
		count_to_the_end(&run);

	counters_close(&run.counters);
	if (run.process >= 0)
		close(run.process);
	counting->command_status = wait_for_command(&run);
	return err;
}
