/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which tasks a member may sample. ptrace_may_access() is not exported, so this is
 * stricter than it.
 */
#ifndef _OPROF_SOURCE_TARGET_H
#define _OPROF_SOURCE_TARGET_H

#include <asm/local.h>
#include <linux/pid.h>
#include <linux/uidgid.h>

#include "catalog/why.h"

/* How many samples one user's sessions have taken on one CPU since @start, in jiffies. */
struct oprof_pace {
	unsigned long start;
	local_t taken;
};

/**
 * struct oprof_target - whom a member's run samples
 * @process: the task that it starts with; the settings hold the reference
 * @uid: what all of a task's user ids must be
 * @gid: and its group ids
 * @rate: the samples a second that the user may take on each CPU
 * @pace: the user's
 */
struct oprof_target {
	struct pid *process;
	kuid_t uid;
	kgid_t gid;
	unsigned int rate;
	struct oprof_pace __percpu *pace;
};

bool oprof_target_admits_current(const struct oprof_target *target);
/* Return the task, checked and unable to exec until it is unlocked; or an ERR_PTR. */
struct task_struct *oprof_target_lock(const struct oprof_target *target, struct oprof_why *why);
void oprof_target_unlock(struct task_struct *task);

#endif /* _OPROF_SOURCE_TARGET_H */
