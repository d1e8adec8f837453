/* SPDX-License-Identifier: GPL-2.0 */
/* Carries out a plan: keeps a collector drained, and its profile saved and rotated. */
#ifndef OPROF_RECORD_SESSION_H
#define OPROF_RECORD_SESSION_H

#include "record/plan.h"

struct session;

enum session_event {
	SESSION_FAILED = -1,
	SESSION_TIMEOUT,
	SESSION_READABLE,	/* the caller's descriptor is */
	SESSION_OVER,		/* the time is up, or the process of -p has ended */
	SESSION_STOPPED,	/* someone else wrote 0 to "enable" */
};

/* Takes the driver, and makes sure that the output can be written. @plan is not copied. */
struct session *session_open(const struct plan *plan);
/* Only now does the recording displace an earlier one. */
int session_commit(struct session *session);
int session_start(struct session *session);
/* Work until something happens, or for at most @timeout nanoseconds; 0 is for ever. */
enum session_event session_run(struct session *session, int fd, u64 timeout);
/* Write out the samples so far. session_dump() also keeps all that naming them needs. */
int session_save(struct session *session);
int session_dump(struct session *session);
int session_stop(struct session *session);
/* Finish the recording, which may have been moved, and begin an empty one at its path. */
int session_restart(struct session *session);
u64 session_progress(const struct session *session);
/* Stop, finish the recording, say what it holds, and give the driver back. */
int session_close(struct session *session);

#endif
