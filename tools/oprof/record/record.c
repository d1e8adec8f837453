// SPDX-License-Identifier: GPL-2.0
/* oprof record */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "commands.h"
#include "record/command.h"
#include "record/job.h"
#include "record/record.h"
#include "record/signals.h"
#include "util/error.h"

#define PROGRESS_INTERVAL	(250 * NSEC_PER_MSEC)
#define CLEAR_TO_LINE_END	"\033[K"

static const char help[] =
	"Usage: oprof record [OPTION]... [-- COMMAND [ARGUMENT]...]\n"
	"\n"
	"Profile COMMAND and all that it starts, and exit with its status. Without one,\n"
	"profile the whole system until Ctrl-C. With -a, -p, -t, -u or --cgroup, COMMAND\n"
	"only sets how long to sample.\n"
	"\n"
	PLAN_HELP
	PLAN_INSTANCE_HELP
	"\n"
	"Java, Node, .NET and Python:\n"
	"      --runtime-setup HOW ask for names: command, if it is a runtime (the default);\n"
	"                          all, in its descendants too; or none\n"
	PLAN_RUNTIME_HELP
	"\n"
	"Examples:\n"
	"  sudo oprof record -- make -j8\n"
	"  sudo oprof record -g -p $(pidof postgres -s) -d 30\n"
	"  sudo oprof record -e cycles -e instructions -- ./a.out\n"
	"  sudo oprof record -a -F 99 --rotate 60s --keep 1440 -o /var/log/profile\n";

struct recorder {
	struct plan plan;
	struct child child;
	struct job *job;
	int signals;
	bool interrupted;
	bool shows_progress;
};

static bool owns_terminal(void)
{
	return tcgetpgrp(STDERR_FILENO) == getpgrp();
}

/* The cursor is left at the margin, so that the command's own output overwrites the count. */
static void show_progress(const struct recorder *recorder)
{
	if (owns_terminal())
		fprintf(stderr, "oprof: %llu samples%s" CLEAR_TO_LINE_END "\r",
			job_progress(recorder->job),
			recorder->plan.command ? "" : " (Ctrl-C stops)");
}

/* Returns true if it is a reason to stop. */
static bool handle_signal(struct recorder *recorder)
{
	struct signalfd_siginfo info = signals_next(recorder->signals);

	if (info.ssi_signo == SIGCHLD)
		return recorder->plan.command && child_reap(&recorder->child);
	if (info.ssi_code != SI_KERNEL)
		child_forward(&recorder->child, (int)info.ssi_signo);
	recorder->interrupted = true;
	return true;
}

static enum job_event sample(struct recorder *recorder)
{
	u64 tick = recorder->shows_progress ? PROGRESS_INTERVAL : 0;

	for (;;) {
		enum job_event event = job_run(recorder->job, recorder->signals, tick);

		if (event == JOB_TIMEOUT)
			show_progress(recorder);
		else if (event != JOB_READABLE || handle_signal(recorder))
			return event;
	}
}

static int begin(struct recorder *recorder)
{
	if (job_start(recorder->job))
		return -1;
	if (recorder->plan.command && child_release(&recorder->child))
		return -1;
	return job_commit(recorder->job);
}

/* The recording is safe by now. Further signals go on to a command that is slow to end. */
static int wait_for_command(struct recorder *recorder, bool time_is_up)
{
	struct child *child = &recorder->child;
	bool cut_short = time_is_up && !recorder->interrupted && !child_reap(child);

	if (cut_short)
		child_forward(child, SIGTERM);
	while (!child_reap(child))
		handle_signal(recorder);
	return cut_short && child->status == 128 + SIGTERM ? 0 : child->status;
}

int record_plan(const struct plan *wanted, int *command_status)
{
	struct recorder recorder = { .plan = *wanted };
	struct plan *plan = &recorder.plan;
	enum job_event end = JOB_FAILED;
	sigset_t mask;

	recorder.shows_progress = !plan->quiet && isatty(STDERR_FILENO);
	recorder.signals = signals_capture(SIGCHLD, &mask);

	if (!plan->command || !command_prepare(plan, &recorder.child, &mask))
		recorder.job = job_open(plan);
	if (recorder.job && !begin(&recorder))
		end = sample(&recorder);
	if (recorder.shows_progress && owns_terminal())
		fputs("\r" CLEAR_TO_LINE_END, stderr);
	if (recorder.job && job_close(recorder.job))
		end = JOB_FAILED;

	child_cancel(&recorder.child);
	*command_status = wait_for_command(&recorder, end == JOB_OVER);
	setup_end();
	return end == JOB_FAILED ? -1 : 0;
}

int cmd_record(int argc, char **argv)
{
	struct plan plan;
	int status, err;

	plan_parse(&plan, argc, argv, help);
	err = record_plan(&plan, &status);
	return status ?: !!err;
}
