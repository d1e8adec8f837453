/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The recorder in the background. There is at most one, since it reads the root
 * session, whose status says which process it is.
 */
#ifndef OPROF_RECORD_DAEMON_H
#define OPROF_RECORD_DAEMON_H

#include <sys/types.h>

#include "record/plan.h"

enum daemon_request {
	DAEMON_START,
	DAEMON_PAUSE,
	DAEMON_DUMP,
	DAEMON_RESTART,		/* see job_restart() */
	DAEMON_EXIT,
};

/* Returns once it is ready, and sampling unless @paused. */
int daemon_launch(const struct plan *plan, bool paused);
/* Its pid; 0 if there is none, or -1 on failure. Does not load the driver. */
pid_t daemon_find(void);
/* Returns when the request has been carried out. Passes on the daemon's messages. */
int daemon_ask(pid_t daemon, enum daemon_request request);

#endif
