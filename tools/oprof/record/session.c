// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "record/collector.h"
#include "record/images.h"
#include "record/output.h"
#include "record/session.h"
#include "record/summary.h"
#include "recording/load.h"
#include "recording/writer.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/error.h"

/* The most that a killed recorder loses. */
#define SAVE_INTERVAL	(3 * NSEC_PER_SEC)
#define NEVER		(~0ULL)

struct session {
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

static int fail_to_write(struct session *session)
{
	session->failed = true;
	if (!session->committed)
		return pr_err("cannot write %s: %m", session->output.path);
	return pr_err("cannot write %s: %m; sampling has ended, and what was saved before can be read",
		      session->output.path);
}

static int open_recording(struct session *session, enum output_mode mode)
{
	struct profile *profile = collector_profile(session->collector);
	struct output *output = &session->output;

	profile->system.scope = plan_describe_scope(session->plan);
	profile->system.command = plan_describe_command(session->plan);
	if (session->plan->vmlinux)
		profile->system.vmlinux = xstrdup(session->plan->vmlinux);
	if (session->plan->separation)
		profile->system.separation = xstrdup(session->plan->separation);
	if (output_open(output, session->path, mode))
		return -1;
	if (mode == OUTPUT_EXTEND && !output->staging && !output->was_empty &&
	    load_directory(profile, output->path))
		return -1;

	session->writer = writer_open(output->dir, profile);
	if (!session->writer)
		return fail_to_write(session);
	collector_set_output(session->collector, session->writer, output->path);
	return 0;
}

static int finish_recording(struct session *session)
{
	if (writer_finish(session->writer))
		return fail_to_write(session);
	images_complete(collector_profile(session->collector), session->output.path);
	if (session->plan->keep)
		output_prune(session->path, session->output.path, session->plan->keep);
	return 0;
}

static void close_recording(struct session *session)
{
	writer_free(session->writer);
	session->writer = NULL;
	output_close(&session->output);
}

static enum output_mode first_mode(const struct plan *plan)
{
	if (plan->rotate)
		return OUTPUT_SERIES;
	return plan->extend ? OUTPUT_EXTEND : OUTPUT_REPLACE;
}

struct session *session_open(const struct plan *plan)
{
	struct session *session = xcalloc(1, sizeof(*session));

	session->plan = plan;
	session->watched_process = -1;
	session->end = NEVER;
	session->path = output_resolve(plan->output);
	if (session->path)
		session->collector = collector_open(&plan->sampling);
	if (!session->collector || open_recording(session, first_mode(plan))) {
		session_close(session);
		return NULL;
	}
	if (plan->sampling.pid && !plan->follows_command)
		session->watched_process = syscall(SYS_pidfd_open, (pid_t)plan->sampling.pid, 0);
	return session;
}

int session_commit(struct session *session)
{
	if (output_commit(&session->output))
		return -1;
	session->committed = true;
	return 0;
}

int session_start(struct session *session)
{
	const struct plan *plan = session->plan;
	u64 now;

	if (collector_is_running(session->collector))
		return 0;
	if (collector_start(session->collector))
		return -1;

	now = clock_ns(CLOCK_MONOTONIC);
	session->next_save = now + SAVE_INTERVAL;
	session->next_rotation = plan->rotate ? now + plan->rotate : NEVER;
	session->end = plan->duration ? now + plan->duration : NEVER;
	return 0;
}

int session_save(struct session *session)
{
	session->next_save = clock_ns(CLOCK_MONOTONIC) + SAVE_INTERVAL;
	if (collector_update(session->collector))
		return -1;
	return writer_flush(session->writer) ? fail_to_write(session) : 0;
}

int session_dump(struct session *session)
{
	if (session_save(session))
		return -1;
	images_complete(collector_profile(session->collector), session->output.path);
	return 0;
}

int session_stop(struct session *session)
{
	return collector_stop(session->collector) ?: session_dump(session);
}

/* The driver goes on sampling meanwhile, so nothing falls between two recordings. */
static int next_recording(struct session *session, enum output_mode mode)
{
	if (collector_update(session->collector) || finish_recording(session))
		return -1;
	close_recording(session);
	collector_clear(session->collector);
	session->committed = false;
	session->next_save = clock_ns(CLOCK_MONOTONIC) + SAVE_INTERVAL;

	if (mode == OUTPUT_REPLACE && output_remove(session->path))
		return -1;
	return open_recording(session, mode) ?: session_commit(session);
}

int session_restart(struct session *session)
{
	return next_recording(session, session->plan->rotate ? OUTPUT_SERIES : OUTPUT_REPLACE);
}

static int do_timed_work(struct session *session, u64 now)
{
	if (now >= session->next_rotation) {
		while (session->next_rotation <= now)
			session->next_rotation += session->plan->rotate;
		return next_recording(session, OUTPUT_SERIES);
	}
	return now >= session->next_save ? session_save(session) : 0;
}

static int poll_until(struct pollfd *fds, nfds_t count, u64 deadline)
{
	u64 now = clock_ns(CLOCK_MONOTONIC), left = deadline > now ? deadline - now : 0;
	struct timespec timeout = { (time_t)(left / NSEC_PER_SEC), (long)(left % NSEC_PER_SEC) };

	if (ppoll(fds, count, deadline == NEVER ? NULL : &timeout, NULL) < 0 && errno != EINTR)
		return pr_err("cannot wait for samples: %m");
	return 0;
}

enum session_event session_run(struct session *session, int fd, u64 timeout)
{
	u64 return_at = timeout ? clock_ns(CLOCK_MONOTONIC) + timeout : NEVER;
	bool running = collector_is_running(session->collector);

	for (;;) {
		struct pollfd fds[] = {
			{ .fd = fd, .events = POLLIN },
			{ .fd = session->watched_process, .events = POLLIN },
			{ .fd = running ? collector_fd(session->collector) : -1, .events = POLLIN },
		};
		u64 deadline = min(return_at, session->end), now;
		u64 next_work = running ? min(session->next_save, session->next_rotation) : NEVER;

		if (poll_until(fds, ARRAY_SIZE(fds), min(deadline, next_work)))
			return SESSION_FAILED;
		if (fds[2].revents && collector_drain(session->collector))
			return SESSION_FAILED;

		now = clock_ns(CLOCK_MONOTONIC);
		if (now >= session->end || fds[1].revents)
			return SESSION_OVER;
		if (running && do_timed_work(session, now))
			return SESSION_FAILED;
		if (running && !collector_is_running(session->collector))
			return SESSION_STOPPED;
		if (fds[0].revents)
			return SESSION_READABLE;
		if (now >= return_at)
			return SESSION_TIMEOUT;
	}
}

u64 session_progress(const struct session *session)
{
	return collector_progress(session->collector);
}

int session_close(struct session *session)
{
	int err = -1;

	if (session->committed && !session->failed) {
		/* Even if the driver misbehaves at the end, what was gathered is kept. */
		err = collector_stop(session->collector);
		if (finish_recording(session))
			err = -1;
		else
			print_summary(collector_profile(session->collector),
				      session->plan->rotate ? session->output.path :
				      session->plan->output, session->plan->quiet);
	}
	close_recording(session);
	collector_close(session->collector);
	if (session->watched_process >= 0)
		close(session->watched_process);
	free(session->path);
	free(session);
	return err;
}
