// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "record/collector.h"
#include "record/images.h"
#include "record/job.h"
#include "record/output.h"
#include "record/summary.h"
#include "recording/load.h"
#include "recording/writer.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/error.h"

/* The most that a killed recorder loses. */
#define SAVE_INTERVAL	(3 * NSEC_PER_SEC)
#define NEVER		(~0ULL)

struct job {
	const struct plan *plan;
	char *path;
	struct collector *collector;
	struct output output;
	struct writer *writer;
	int watched_process;
	u64 next_save, next_rotation, end;
	bool committed;
	bool failed;
};

static int fail_to_write(struct job *job)
{
	job->failed = true;
	if (!job->committed)
		return pr_err("cannot write %s: %m", job->output.path);
	return pr_err("cannot write %s: %m; sampling has ended, and what was saved before can be read",
		      job->output.path);
}

static int open_recording(struct job *job, enum output_mode mode)
{
	struct profile *profile = collector_profile(job->collector);
	struct output *output = &job->output;

	profile->system.scope = plan_describe_scope(job->plan);
	profile->system.command = plan_describe_command(job->plan);
	if (job->plan->vmlinux)
		profile->system.vmlinux = xstrdup(job->plan->vmlinux);
	if (job->plan->separation)
		profile->system.separation = xstrdup(job->plan->separation);
	if (output_open(output, job->path, mode))
		return -1;
	if (mode == OUTPUT_EXTEND && !output->staging && !output->was_empty &&
	    load_directory(profile, output->path))
		return -1;

	job->writer = writer_open(output->dir, profile);
	if (!job->writer)
		return fail_to_write(job);
	collector_set_output(job->collector, job->writer, output->path);
	return 0;
}

static int finish_recording(struct job *job)
{
	if (writer_finish(job->writer))
		return fail_to_write(job);
	images_complete(collector_profile(job->collector), job->output.path);
	if (job->plan->keep)
		output_prune(job->path, job->output.path, job->plan->keep);
	return 0;
}

static void close_recording(struct job *job)
{
	writer_free(job->writer);
	job->writer = NULL;
	output_close(&job->output);
}

static enum output_mode first_mode(const struct plan *plan)
{
	if (plan->rotate)
		return OUTPUT_SERIES;
	return plan->extend ? OUTPUT_EXTEND : OUTPUT_REPLACE;
}

struct job *job_open(const struct plan *plan)
{
	struct job *job = xcalloc(1, sizeof(*job));

	job->plan = plan;
	job->watched_process = -1;
	job->end = NEVER;
	job->path = output_resolve(plan->output);
	if (job->path)
		job->collector = collector_open(&plan->sampling);
	if (!job->collector || open_recording(job, first_mode(plan))) {
		job_close(job);
		return NULL;
	}
	if (plan->sampling.pid && !plan->follows_command)
		job->watched_process = syscall(SYS_pidfd_open, (pid_t)plan->sampling.pid, 0);
	return job;
}

int job_commit(struct job *job)
{
	if (output_commit(&job->output))
		return -1;
	job->committed = true;
	return 0;
}

int job_start(struct job *job)
{
	const struct plan *plan = job->plan;
	u64 now;

	if (collector_is_running(job->collector))
		return 0;
	if (collector_start(job->collector))
		return -1;

	now = clock_ns(CLOCK_MONOTONIC);
	job->next_save = now + SAVE_INTERVAL;
	job->next_rotation = plan->rotate ? now + plan->rotate : NEVER;
	job->end = plan->duration ? now + plan->duration : NEVER;
	return 0;
}

int job_save(struct job *job)
{
	job->next_save = clock_ns(CLOCK_MONOTONIC) + SAVE_INTERVAL;
	if (collector_update(job->collector))
		return -1;
	return writer_flush(job->writer) ? fail_to_write(job) : 0;
}

int job_dump(struct job *job)
{
	if (job_save(job))
		return -1;
	images_complete(collector_profile(job->collector), job->output.path);
	return 0;
}

int job_stop(struct job *job)
{
	return collector_stop(job->collector) ?: job_dump(job);
}

/* The driver goes on sampling meanwhile, so nothing falls between two recordings. */
static int next_recording(struct job *job, enum output_mode mode)
{
	if (collector_update(job->collector) || finish_recording(job))
		return -1;
	close_recording(job);
	collector_clear(job->collector);
	job->committed = false;
	job->next_save = clock_ns(CLOCK_MONOTONIC) + SAVE_INTERVAL;

	if (mode == OUTPUT_REPLACE && output_remove(job->path))
		return -1;
	return open_recording(job, mode) ?: job_commit(job);
}

int job_restart(struct job *job)
{
	return next_recording(job, job->plan->rotate ? OUTPUT_SERIES : OUTPUT_REPLACE);
}

static int do_timed_work(struct job *job, u64 now)
{
	if (now >= job->next_rotation) {
		while (job->next_rotation <= now)
			job->next_rotation += job->plan->rotate;
		return next_recording(job, OUTPUT_SERIES);
	}
	return now >= job->next_save ? job_save(job) : 0;
}

static int poll_until(struct pollfd *fds, nfds_t count, u64 deadline)
{
	u64 now = clock_ns(CLOCK_MONOTONIC), left = deadline > now ? deadline - now : 0;
	struct timespec timeout = { (time_t)(left / NSEC_PER_SEC), (long)(left % NSEC_PER_SEC) };

	if (ppoll(fds, count, deadline == NEVER ? NULL : &timeout, NULL) < 0 && errno != EINTR)
		return pr_err("cannot wait for samples: %m");
	return 0;
}

enum job_event job_run(struct job *job, int fd, u64 timeout)
{
	u64 return_at = timeout ? clock_ns(CLOCK_MONOTONIC) + timeout : NEVER;
	bool running = collector_is_running(job->collector);

	for (;;) {
		struct pollfd fds[] = {
			{ .fd = fd, .events = POLLIN },
			{ .fd = job->watched_process, .events = POLLIN },
			{ .fd = running ? collector_fd(job->collector) : -1, .events = POLLIN },
		};
		u64 deadline = min(return_at, job->end), now;
		u64 next_work = running ? min(job->next_save, job->next_rotation) : NEVER;

		if (poll_until(fds, ARRAY_SIZE(fds), min(deadline, next_work)))
			return JOB_FAILED;
		if (fds[2].revents && collector_drain(job->collector))
			return JOB_FAILED;

		now = clock_ns(CLOCK_MONOTONIC);
		if (now >= job->end || fds[1].revents)
			return JOB_OVER;
		if (running && do_timed_work(job, now))
			return JOB_FAILED;
		if (running && !collector_is_running(job->collector))
			return JOB_STOPPED;
		if (fds[0].revents)
			return JOB_READABLE;
		if (now >= return_at)
			return JOB_TIMEOUT;
	}
}

u64 job_progress(const struct job *job)
{
	return collector_progress(job->collector);
}

int job_close(struct job *job)
{
	int err = -1;

	if (job->committed && !job->failed) {
		/* Even if the driver misbehaves at the end, what was gathered is kept. */
		err = collector_stop(job->collector);
		if (finish_recording(job))
			err = -1;
		else
			print_summary(collector_profile(job->collector),
				      job->plan->rotate ? job->output.path : job->plan->output,
				      job->plan->quiet);
	}
	close_recording(job);
	collector_close(job->collector);
	if (job->watched_process >= 0)
		close(job->watched_process);
	free(job->path);
	free(job);
	return err;
}
