/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which tasks are sampled. A task's cgroup takes a few loads to test, so that is
 * done for every sample. Its ancestry takes a walk, so that verdict is kept until
 * the task gets another parent, or else until the next flush.
 *
 * All of it runs with interrupts off, NMI included, and is about the current task.
 */
#ifndef _OPROF_SAMPLE_FILTER_H
#define _OPROF_SAMPLE_FILTER_H

#include <linux/cgroup.h>
#include <linux/sched.h>

#define OPROF_VERDICTS	32

/* Either may be NULL. The session's settings hold the references. */
struct oprof_filter {
	struct pid *process;
	struct cgroup *cgroup;
};

enum oprof_ruling { OPROF_REJECTED, OPROF_ADMITTED, OPROF_UNDECIDED };

struct oprof_verdict {
	u64 start_time;
	const struct task_struct *parent;	/* only compared */
	pid_t pid;
	bool descends;
};

/* Zeroed, it is empty. */
struct oprof_verdicts {
	bool any;
	struct oprof_verdict of[OPROF_VERDICTS];
};

static __always_inline struct oprof_verdict *oprof_current_verdict(struct oprof_verdicts *verdicts)
{
	return &verdicts->of[(unsigned int)current->pid % OPROF_VERDICTS];
}

static __always_inline bool oprof_task_is_below(const struct task_struct *task,
						struct cgroup *cgroup)
{
#ifdef CONFIG_CGROUPS
	return cgroup_is_descendant(rcu_dereference_raw(task->cgroups)->dfl_cgrp, cgroup);
#else
	return false;
#endif
}

/* Rule on what is known without a walk. */
static __always_inline enum oprof_ruling oprof_filter_recall(const struct oprof_filter *filter,
							     struct oprof_verdicts *verdicts)
{
	const struct oprof_verdict *verdict = oprof_current_verdict(verdicts);
	const struct task_struct *task = current;

	if (filter->cgroup && !oprof_task_is_below(task, filter->cgroup))
		return OPROF_REJECTED;
	if (!filter->process)
		return OPROF_ADMITTED;
	if (unlikely(verdict->pid != task->pid || verdict->start_time != task->start_time ||
		     verdict->parent != rcu_access_pointer(task->real_parent)))
		return OPROF_UNDECIDED;
	return verdict->descends ? OPROF_ADMITTED : OPROF_REJECTED;
}

bool oprof_filter_admits_task(const struct oprof_filter *filter, struct task_struct *task);
bool oprof_filter_decide(const struct oprof_filter *filter, struct oprof_verdicts *verdicts);

static __always_inline bool oprof_filter_admits(const struct oprof_filter *filter,
						struct oprof_verdicts *verdicts)
{
	enum oprof_ruling ruling = oprof_filter_recall(filter, verdicts);

	if (unlikely(ruling == OPROF_UNDECIDED))
		return oprof_filter_decide(filter, verdicts);
	return ruling == OPROF_ADMITTED;
}

#endif /* _OPROF_SAMPLE_FILTER_H */
