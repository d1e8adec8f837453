// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/signal.h>
#include <linux/sizes.h>

#include "session/confine.h"

/* With the number of sessions, these bound a member's buffers. */
#define BUFFER_SIZE_MAX		SZ_2M
#define CPU_BUFFER_SIZE_MAX	SZ_32K
#define USER_STACK_SIZE_MAX	SZ_64K

void oprof_confine_init(struct oprof_session *session)
{
	struct oprof_settings *settings = &session->settings;
	unsigned int counter;

	settings->buffer_size = min_t(u32, settings->buffer_size, BUFFER_SIZE_MAX);
	settings->sampling.cpu_buffer_size = min_t(u32, settings->sampling.cpu_buffer_size,
						   CPU_BUFFER_SIZE_MAX);
	for (counter = 0; counter < OPROF_COUNTERS_MAX; counter++)
		settings->counters[counter].kernel = false;
}

static int check_size(u32 size, u32 limit, struct oprof_why *why)
{
	if (size <= limit)
		return 0;
	return oprof_fail(why, -EDQUOT, "more than %u needs CAP_PERFMON: write less", limit);
}

int oprof_confine_settings(const struct oprof_session *session, struct oprof_why *why)
{
	const struct oprof_settings *settings = &session->settings;
	unsigned int counter;

	for (counter = 0; counter < OPROF_COUNTERS_MAX; counter++)
		if (settings->counters[counter].kernel)
			return oprof_fail(why, -EPERM,
					  "sampling kernel mode needs CAP_PERFMON: sample user mode only, or run as root");
	return check_size(settings->buffer_size, BUFFER_SIZE_MAX, why) ?:
	       check_size(settings->sampling.cpu_buffer_size, CPU_BUFFER_SIZE_MAX, why) ?:
	       check_size(settings->sampling.user_stack_size, USER_STACK_SIZE_MAX, why);
}

static struct oprof_target target_for(const struct oprof_session *session, struct pid *process)
{
	return (struct oprof_target) {
		.process = process,
		.uid = session->uid,
		.gid = session->gid,
		.rate = oprof_member_rate(),
		.pace = session->member->pace,
	};
}

/* This is as much as Yama's usual setting lets a user trace. */
static bool descends_from_caller(struct pid *process)
{
	struct task_struct *task;
	bool descends;

	rcu_read_lock();
	task = pid_task(process, PIDTYPE_TGID);
	while (task && task->pid && pid_alive(task) && !same_thread_group(task, current))
		task = rcu_dereference(task->real_parent);
	descends = task && same_thread_group(task, current);
	rcu_read_unlock();
	return descends;
}

/* Each counter checks again, as it is made. This only refuses sooner. */
int oprof_confine_processes(const struct oprof_session *session, struct pid *const *processes,
			    unsigned int count, struct oprof_why *why)
{
	struct oprof_target target = target_for(session, processes[0]);
	struct task_struct *task;

	if (count > 1)
		return oprof_fail(why, -EPERM,
				  "a list of processes needs CAP_PERFMON: write the one that will start the others");
	if (!descends_from_caller(target.process))
		return oprof_fail(why, -EPERM,
				  "process %d is neither yourself nor one that you have started: sampling it needs CAP_PERFMON",
				  pid_vnr(target.process));
	task = oprof_target_lock(&target, why);
	if (IS_ERR(task))
		return PTR_ERR(task);
	oprof_target_unlock(task);
	return 0;
}

int oprof_confine_run(const struct oprof_session *session, struct oprof_target *target,
		      struct oprof_why *why)
{
	const struct oprof_filter *filter = &session->settings.sampling.filter;

	/* The PMU's driver goes by the caller's capabilities. */
	if (!oprof_is_member())
		return oprof_fail(why, -EPERM,
				  "only its owner can start a member's session: make one of your own");
	if (!filter->nr_processes)
		return oprof_fail(why, -EPERM,
				  "sampling the whole system needs CAP_PERFMON: write a process of your own to filter/pid");
	*target = target_for(session, filter->processes[0]);
	return oprof_confine_settings(session, why);
}
