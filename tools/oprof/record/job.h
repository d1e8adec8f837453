/* SPDX-License-Identifier: GPL-2.0 */
/* Carries out a plan: keeps a collector drained, and its profile saved and rotated. */
#ifndef OPROF_RECORD_JOB_H
#define OPROF_RECORD_JOB_H

#include "record/plan.h"

struct job;

enum job_event {
	JOB_FAILED = -1,
	JOB_TIMEOUT,
	JOB_READABLE,	/* the caller's descriptor is */
	JOB_OVER,		/* the time is up, or the processes of -p have ended */
	JOB_STOPPED,	/* someone else wrote 0 to "enable" */
};

/* Takes a session, and makes sure that the output can be written. @plan is not copied. */
struct job *job_open(const struct plan *plan);
/* Only now does the recording displace an earlier one. */
int job_commit(struct job *job);
int job_start(struct job *job);
/* Work until something happens, or for at most @timeout nanoseconds; 0 is for ever. */
enum job_event job_run(struct job *job, int fd, u64 timeout);
/* Write out the samples so far. job_dump() also keeps all that naming them needs. */
int job_save(struct job *job);
int job_dump(struct job *job);
int job_stop(struct job *job);
/* Finish the recording, which may have been moved, and begin an empty one at its path. */
int job_restart(struct job *job);
/* After one of those has failed: whether the job cannot go on. A series tries again. */
bool job_has_failed(const struct job *job);
u64 job_progress(const struct job *job);
/* Stop, finish the recording, say what it holds, and give the session back. */
int job_close(struct job *job);

#endif
