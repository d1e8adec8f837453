// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/signal.h>

#include "sample/filter.h"

/* How far up its ancestry a task is followed. */
#define GENERATIONS_MAX	256

static bool is_listed(const struct oprof_filter *filter, const struct pid *process)
{
	unsigned int i;

	for (i = 0; i < filter->nr_processes; i++)
		if (filter->processes[i] == process)
			return true;
	return false;
}

static bool descends(struct task_struct *task, const struct oprof_filter *filter)
{
	unsigned int i;

	/* Every line of ancestors ends at the idle task, which is pid 0. */
	for (i = 0; i < GENERATIONS_MAX && task->pid && pid_alive(task); i++) {
		if (is_listed(filter, task_tgid(task)))
			return true;
		task = rcu_dereference(task->real_parent);
	}
	return false;
}

/* The same ruling for any task, under RCU. */
bool oprof_filter_admits_task(const struct oprof_filter *filter, struct task_struct *task)
{
	return oprof_filter_fits(filter, task) && (!filter->nr_processes || descends(task, filter));
}

/**
 * oprof_filter_decide() - walk the current task's ancestry, and keep the verdict
 * @filter: has processes
 * @verdicts: those of the context that we are in
 *
 * Context: Interrupts off, NMI included.
 * Return: whether the task is one of the filter's processes, or descends from one.
 */
bool oprof_filter_decide(const struct oprof_filter *filter, struct oprof_verdicts *verdicts)
{
	struct oprof_verdict *verdict = oprof_current_verdict(verdicts);

	verdicts->any = true;
	verdict->pid = current->pid;
	verdict->start_time = current->start_time;
	verdict->parent = rcu_access_pointer(current->real_parent);

	rcu_read_lock();
	verdict->descends = descends(current, filter);
	rcu_read_unlock();
	return verdict->descends;
}
