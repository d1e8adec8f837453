/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which tasks are sampled. A task's user and cgroup take a few loads to test, so that
 * is done for every sample. Its ancestry takes a walk, so that verdict is kept until
 * the task gets another parent, or else until the next flush.
 *
 * All of it runs with interrupts off, NMI included, and is about the current task.
 */
#ifndef _OPROF_SAMPLE_FILTER_H
#define _OPROF_SAMPLE_FILTER_H

#include <linux/cgroup.h>
#include <linux/cred.h>
#include <linux/sched.h>

#define OPROF_VERDICTS		32
#define OPROF_PROCESSES_MAX	64

/* Zeroed, it admits all. The session's settings hold the references. */
struct oprof_filter {
	struct cgroup *cgroup;
	bool has_user;
	kuid_t user;
	unsigned int nr_processes;
	struct pid *processes[OPROF_PROCESSES_MAX];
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

/* Enough of the number of @task's cgroup to tell it from all that there have lately been. */
static __always_inline u32 oprof_task_cgroup_id(const struct task_struct *task)
{
#ifdef CONFIG_CGROUPS
	return cgroup_id(rcu_dereference_raw(task->cgroups)->dfl_cgrp);
#else
	return 0;
#endif
}

static inline bool oprof_filter_is_set(const struct oprof_filter *filter)
{
	return filter->cgroup || filter->has_user || filter->nr_processes;
}

/* All of the filter but its processes. */
static __always_inline bool oprof_filter_fits(const struct oprof_filter *filter,
					      const struct task_struct *task)
{
	if (filter->cgroup && !oprof_task_is_below(task, filter->cgroup))
		return false;
	return !filter->has_user || uid_eq(rcu_dereference_raw(task->real_cred)->uid, filter->user);
}

/* Rule on what is known without a walk. */
static __always_inline enum oprof_ruling oprof_filter_recall(const struct oprof_filter *filter,
							     struct oprof_verdicts *verdicts)
{
	const struct oprof_verdict *verdict = oprof_current_verdict(verdicts);
	const struct task_struct *task = current;

	if (!oprof_filter_fits(filter, task))
		return OPROF_REJECTED;
	if (!filter->nr_processes)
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
