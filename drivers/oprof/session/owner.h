/* SPDX-License-Identifier: GPL-2.0 */
/* A process to name to whoever finds a session or a counter busy. */
#ifndef _OPROF_SESSION_OWNER_H
#define _OPROF_SESSION_OWNER_H

#include <linux/pid.h>
#include <linux/sched.h>

struct oprof_owner {
	struct pid *pid;
	char comm[TASK_COMM_LEN];
};

static inline void oprof_owner_get_current(struct oprof_owner *owner)
{
	owner->pid = get_task_pid(current, PIDTYPE_TGID);
	get_task_comm(owner->comm, current);
}

static inline void oprof_owner_put(struct oprof_owner *owner)
{
	put_pid(owner->pid);
}

#endif /* _OPROF_SESSION_OWNER_H */
