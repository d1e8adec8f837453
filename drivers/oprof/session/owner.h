/* SPDX-License-Identifier: GPL-2.0 */
/* A process to name to whoever finds a session or a counter busy. */
#ifndef _OPROF_SESSION_OWNER_H
#define _OPROF_SESSION_OWNER_H

#include <linux/pid.h>
#include <linux/sched.h>

#include "session/session.h"

struct oprof_owner {
	struct pid *pid;
	char comm[TASK_COMM_LEN];
};

/* The member whose @session it is does not get to know what others run. */
static inline void oprof_owner_get_current(struct oprof_owner *owner,
					   const struct oprof_session *session)
{
	owner->pid = get_task_pid(current, PIDTYPE_TGID);
	if (oprof_is_confined(session) && !oprof_is_callers_own(session))
		strscpy(owner->comm, "[administrator]", sizeof(owner->comm));
	else
		get_task_comm(owner->comm, current);
}

static inline void oprof_owner_put(struct oprof_owner *owner)
{
	put_pid(owner->pid);
}

#endif /* _OPROF_SESSION_OWNER_H */
