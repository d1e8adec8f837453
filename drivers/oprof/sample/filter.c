// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/signal.h>

#include "sample/filter.h"

/* How far up its ancestry a task is followed. */
#define GENERATIONS_MAX	256

static bool descends_from(struct task_struct *task, const struct pid *process)
{
	unsigned int i;

	/* Every line of ancestors ends at the idle task, which is pid 0. */
	for (i = 0; i < GENERATIONS_MAX && task->pid && pid_alive(task); i++) {
		if (task_tgid(task) == process)
			return true;
		task = rcu_dereference(task->real_parent);
	}
	return false;
}

/* The same ruling for any task, under RCU. */
bool oprof_filter_admits_task(const struct oprof_filter *filter, struct task_struct *task)
{
	return (!filter->cgroup || oprof_task_is_below(task, filter->cgroup)) &&
	       (!filter->process || descends_from(task, filter->process));
}

/**
 * oprof_filter_decide() - walk the current task's ancestry, and keep the verdict
 * @filter: has a process
 * @verdicts: those of the context that we are in
 *
 * Context: Interrupts off, NMI included.
 * Return: whether the task is the filter's process, or descends from it.
 */
bool oprof_filter_decide(const struct oprof_filter *filter, struct oprof_verdicts *verdicts)
{
	struct oprof_verdict *verdict = oprof_current_verdict(verdicts);

	verdicts->any = true;
	verdict->pid = current->pid;
	verdict->start_time = current->start_time;
	verdict->parent = rcu_access_pointer(current->real_parent);

	rcu_read_lock();
	verdict->descends = descends_from(current, filter->process);
	rcu_read_unlock();
	return verdict->descends;
}
