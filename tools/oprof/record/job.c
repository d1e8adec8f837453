// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <malloc.h>
#include <poll.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "control/driver.h"
#include "record/collector.h"
#include "record/images.h"
#include "record/job.h"
#include "record/output.h"
#include "record/prune.h"
#include "record/summary.h"
#include "recording/load.h"
#include "recording/writer.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/error.h"

/* The most that a killed recorder loses. */
#define SAVE_INTERVAL	(3 * NSEC_PER_SEC)
/* How often to look whether a run that someone stopped has been started again. */
#define RESUME_INTERVAL	(250 * NSEC_PER_MSEC)
#define HELD_UP		(30 * NSEC_PER_SEC)
#define NEVER		(~0ULL)

struct job {
	const struct plan *plan;
	char *path;
	struct collector *collector;
	struct output output;
	struct writer *writer;		/* NULL while a series cannot begin its next recording */
	struct pruner pruner;
	u64 serial;
	int *watched;			/* pidfds of the processes of -p that may be alive */
	u32 nr_watched;
	u64 next_save, next_rotation, end;
	bool committed;
	bool is_patient;		/* a failed write is tried again, from memory */
	bool is_behind;			/* one has failed, and the user has been told */
	bool is_interrupted;		/* someone else has stopped the run */
	bool failed;
};

static int fail_to_write(struct job *job)
{
	const char *path = job->output.path;

	if (job->is_patient) {
		if (!job->is_behind)
			pr_warn("cannot write %s: %m; sampling goes on, and all will be saved once that works",
				path);
		job->is_behind = true;
		return -1;
	}
	job->failed = true;
	if (!job->committed)
		return pr_err("cannot write %s: %m", path);
	return pr_err("cannot write %s: %m; sampling has ended, and what was saved before can be read",
		      path);
}

static void describe_plan(struct job *job)
{
	struct profile_system *system = &collector_profile(job->collector)->system;

	system->scope = plan_describe_scope(job->plan);
	system->command = plan_describe_command(job->plan);
	if (job->plan->vmlinux)
		system->vmlinux = xstrdup(job->plan->vmlinux);
	if (job->plan->separation)
		system->separation = xstrdup(job->plan->separation);
	if (job->plan->rotate) {
		job->serial = max(job->serial, job->pruner.last_serial) + 1;
		system->serial = job->serial;
	}
}

static int open_recording(struct job *job, enum output_mode mode)
{
	struct profile *profile = collector_profile(job->collector);
	struct output *output = &job->output;

	output->quiet = job->is_patient;
	if (output_open(output, job->path, mode))
		return job->is_patient ? fail_to_write(job) : -1;
	if (mode == OUTPUT_EXTEND && !output->staging && !output->was_empty &&
	    load_directory(profile, output->path))
		return -1;

	job->writer = writer_open(output->dir, profile);
	if (!job->writer)
		return fail_to_write(job);
	collector_set_output(job->collector, job->writer, mode == OUTPUT_EXTEND);
	return 0;
}

static void close_recording(struct job *job)
{
	if (job->writer)
		collector_set_output(job->collector, NULL, false);
	writer_free(job->writer);
	job->writer = NULL;
	output_close(&job->output);
}

/* Begin a recording with all that the profile holds. */
static int reopen_recording(struct job *job, enum output_mode mode)
{
	int err;

	close_recording(job);
	err = open_recording(job, mode);
	if (!err && output_commit(&job->output))
		err = job->is_patient ? fail_to_write(job) : -1;
	if (err)
		close_recording(job);
	job->failed |= err && !job->is_patient;
	return err;
}

static int write_recording(struct job *job, bool finishes)
{
	/* Whoever makes room on a full disk may well remove the whole series. */
	if (job->plan->rotate && (!job->writer || output_was_removed(&job->output)) &&
	    reopen_recording(job, OUTPUT_SERIES))
		return -1;

	collector_save_names(job->collector, job->output.dir, finishes);
	if (finishes ? writer_finish(job->writer) : writer_flush(job->writer))
		return fail_to_write(job);
	if (job->is_behind)
		pr_info("%s is up to date again", job->output.path);
	job->is_behind = false;
	return 0;
}

static int finish_recording(struct job *job)
{
	int err;

	collector_finish(job->collector);
	err = write_recording(job, true);
	/* Even after a failure, since it may make the room that is lacking. */
	if (job->plan->rotate && job->writer)
		pruner_add(&job->pruner, job->output.path, job->serial);
	return err;
}

static enum output_mode first_mode(const struct plan *plan)
{
	if (plan->rotate)
		return OUTPUT_SERIES;
	return plan->extend ? OUTPUT_EXTEND : OUTPUT_REPLACE;
}

static void watch(struct job *job, u32 pid)
{
	int fd = (int)syscall(SYS_pidfd_open, (pid_t)pid, 0);

	if (fd >= 0)
		*array_push(job->watched, job->nr_watched) = fd;
}

/* The last on the list has ended. Returns whether they all have. */
static bool unwatch(struct job *job)
{
	close(job->watched[--job->nr_watched]);
	return !job->nr_watched;
}

struct job *job_open(const struct plan *plan)
{
	struct job *job = xcalloc(1, sizeof(*job));

	/* In an arena of its own, each errand's greatest need would stay with us for good. */
	if (plan->rotate)
		mallopt(M_ARENA_MAX, 1);
	job->plan = plan;
	job->next_rotation = NEVER;
	job->end = NEVER;
	job->path = output_resolve(plan->output);
	if (job->path && plan->rotate)
		pruner_init(&job->pruner, job->path, plan->keep, plan->budget);
	if (job->path)
		job->collector = collector_open(&plan->sampling);
	if (job->collector)
		describe_plan(job);
	if (!job->collector || open_recording(job, first_mode(plan))) {
		job_close(job);
		return NULL;
	}
	for (u32 i = 0; !plan->follows_command && i < plan->sampling.nr_pids; i++)
		watch(job, plan->sampling.pids[i]);
	return job;
}

int job_commit(struct job *job)
{
	if (output_commit(&job->output))
		return -1;
	job->committed = true;
	job->is_patient = job->plan->rotate;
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
	job->is_interrupted = false;
	job->next_save = now + SAVE_INTERVAL;
	job->next_rotation = plan->rotate ? now + plan->rotate : NEVER;
	job->end = plan->duration ? now + plan->duration : NEVER;
	return 0;
}

int job_save(struct job *job)
{
	bool was_running = collector_is_running(job->collector);

	job->next_save = clock_ns(CLOCK_MONOTONIC) + SAVE_INTERVAL;
	if (collector_update(job->collector))
		return -1;
	job->is_interrupted |= was_running && !collector_is_running(job->collector);
	return write_recording(job, false);
}

int job_dump(struct job *job)
{
	int err;

	/* Whoever asks is to be told, even if the log has said it before. */
	job->is_behind = false;
	err = job_save(job);
	images_wait();
	if (job->is_interrupted && !collector_is_running(job->collector))
		pr_warn("another process stopped the driver, and nothing is being sampled: 'echo 1 > " DRIVER_MOUNT "/enable' goes on");
	return err;
}

int job_stop(struct job *job)
{
	job->is_interrupted = false;
	return collector_stop(job->collector) ?: job_dump(job);
}

/* The driver goes on sampling meanwhile, so nothing falls between two recordings. */
static int next_recording(struct job *job, enum output_mode mode)
{
	job->next_save = clock_ns(CLOCK_MONOTONIC) + SAVE_INTERVAL;
	if (collector_update(job->collector) || finish_recording(job))
		return -1;
	if (mode == OUTPUT_SERIES)
		images_trim(collector_profile(job->collector));
	else
		images_wait();
	close_recording(job);
	collector_clear(job->collector);
	malloc_trim(0);
	describe_plan(job);

	if (mode == OUTPUT_REPLACE && output_remove(job->path)) {
		job->failed = true;
		return -1;
	}
	return reopen_recording(job, mode);
}

int job_restart(struct job *job)
{
	return next_recording(job, job->plan->rotate ? OUTPUT_SERIES : OUTPUT_REPLACE);
}

bool job_has_failed(const struct job *job)
{
	return job->failed;
}

static int do_timed_work(struct job *job, u64 now)
{
	int err = 0;

	if (now >= job->next_rotation) {
		if (now - job->next_rotation > max(job->plan->rotate, HELD_UP))
			pr_warn("the recorder was held up, as by a hung filesystem: %s has %.0f s more than the others",
				job->output.path, (double)(now - job->next_rotation) / NSEC_PER_SEC);
		while (job->next_rotation <= now)
			job->next_rotation += job->plan->rotate;
		err = next_recording(job, OUTPUT_SERIES);
	} else if (now >= job->next_save) {
		err = job_save(job);
	}
	return job->is_behind ? 0 : err;
}

/* When there is next something to do, besides reading. */
static u64 next_work(const struct job *job, bool running)
{
	if (running)
		return min(job->next_save, job->next_rotation);
	return job->is_interrupted ? clock_ns(CLOCK_MONOTONIC) + RESUME_INTERVAL : NEVER;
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
			{ .fd = job->nr_watched ? job->watched[job->nr_watched - 1] : -1,
			  .events = POLLIN },
			{ .fd = running ? collector_fd(job->collector) : -1, .events = POLLIN },
		};
		u64 deadline = min(return_at, job->end), now;

		if (poll_until(fds, ARRAY_SIZE(fds), min(deadline, next_work(job, running))))
			return JOB_FAILED;
		if (fds[2].revents && collector_drain(job->collector))
			return JOB_FAILED;

		now = clock_ns(CLOCK_MONOTONIC);
		if (now >= job->end || (fds[1].revents && unwatch(job)))
			return JOB_OVER;
		if (running && do_timed_work(job, now))
			return JOB_FAILED;
		if (running && !collector_is_running(job->collector)) {
			job->is_interrupted = true;
			return JOB_STOPPED;
		}
		if (!running && job->is_interrupted)
			running = collector_has_resumed(job->collector);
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
		job->is_patient = false;
		pruner_wait(&job->pruner);
		if (finish_recording(job))
			err = -1;
		pruner_wait(&job->pruner);
		images_wait();
		if (!job->failed && !job->plan->quiet && collector_is_confined(job->collector))
			pr_info(USER_MODE_NOTE);
		if (!job->failed)
			print_summary(collector_profile(job->collector),
				      job->plan->rotate ? job->output.path : job->plan->output,
				      job->plan->quiet);
	}
	close_recording(job);
	collector_close(job->collector);
	while (job->nr_watched)
		unwatch(job);
	free(job->watched);
	free(job->path);
	free(job);
	return err;
}
