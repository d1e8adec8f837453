// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>
#include <linux/suspend.h>

#include "session/hotplug.h"
#include "session/sources.h"
#include "source/cpu_events.h"
#include "source/timer.h"

static enum cpuhp_state state __ro_after_init;

/*
 * Bring the sources in line with the CPUs. The hotplug callbacks cannot do it:
 * making or freeing a software event takes the lock that they run under.
 */
static void reconcile(struct oprof_run *run)
{
	struct oprof_why why;
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		if (cpumask_test_and_clear_cpu(cpu, &run->stale))
			oprof_sources_close(run, cpu);
		if (!cpu_online(cpu) || !oprof_settings_have_cpu(&run->session->settings, cpu) ||
		    cpumask_test_cpu(cpu, &run->opened))
			continue;
		/* What fails to open shows as not counting, unless the CPU has gone again. */
		if (!oprof_sources_open(run, cpu, &why) || cpu_active(cpu))
			oprof_sources_arm(run, cpu);
	}
}

/*
 * A member's counters last through hotplug and suspend, as they belong to tasks. Nor could
 * new ones reach the tasks that have been started since, so a new CPU is only reported.
 */
static void note_new_cpus(struct oprof_run *run)
{
	unsigned int cpu;

	for_each_online_cpu(cpu)
		if (oprof_settings_have_cpu(&run->session->settings, cpu) &&
		    !cpumask_test_and_set_cpu(cpu, &run->opened))
			oprof_sources_arm(run, cpu);
}

static void reconcile_later(struct work_struct *work)
{
	struct oprof_session *session = container_of(work, struct oprof_session, reconcile);

	mutex_lock(&session->lock);
	/* Let the hotplug operation that called us finish. */
	cpus_read_lock();
	cpus_read_unlock();
	if (session->run && oprof_is_confined(session))
		note_new_cpus(session->run);
	else if (session->run && !session->suspended)
		reconcile(session->run);
	mutex_unlock(&session->lock);
}

/* Context: Under the CPU hotplug lock. */
static int cpu_changed(unsigned int cpu, struct hlist_node *node)
{
	struct oprof_run *run = container_of(node, struct oprof_run, hotplug);

	cpumask_set_cpu(cpu, &run->stale);
	queue_work(oprof_queue, &run->session->reconcile);
	return 0;
}

/* Context: Under the CPU hotplug lock. */
static int cpu_going_down(unsigned int cpu, struct hlist_node *node)
{
	struct oprof_run *run = container_of(node, struct oprof_run, hotplug);
	unsigned int counter;

	for (counter = 0; counter < oprof_num_counters(); counter++)
		oprof_timer_cpu_down(&run->sources[cpu][counter]);
	return cpu_changed(cpu, node);
}

/* The boot CPU gets no hotplug callback, yet its PMU forgets everything. */
static int power_event(struct notifier_block *block, unsigned long action, void *unused)
{
	struct oprof_session *session = container_of(block, struct oprof_session, power_notifier);

	mutex_lock(&session->lock);
	session->suspended = action == PM_SUSPEND_PREPARE || action == PM_HIBERNATION_PREPARE ||
			     action == PM_RESTORE_PREPARE;
	if (session->run && !oprof_is_confined(session)) {
		/* On waking too: the run may have begun after the machine said it would sleep. */
		oprof_sources_close_all(session->run);
		if (!session->suspended)
			reconcile(session->run);
	}
	mutex_unlock(&session->lock);
	return NOTIFY_OK;
}

void oprof_hotplug_attach(struct oprof_session *session)
{
	INIT_WORK(&session->reconcile, reconcile_later);
	session->power_notifier.notifier_call = power_event;
	register_pm_notifier(&session->power_notifier);
}

void oprof_hotplug_detach(struct oprof_session *session)
{
	unregister_pm_notifier(&session->power_notifier);
	cancel_work_sync(&session->reconcile);
}

int oprof_hotplug_watch(struct oprof_run *run)
{
	return cpuhp_state_add_instance_nocalls(state, &run->hotplug);
}

void oprof_hotplug_unwatch(struct oprof_run *run)
{
	cpuhp_state_remove_instance_nocalls(state, &run->hotplug);
}

int __init oprof_hotplug_init(void)
{
	int ret = cpuhp_setup_state_multi(CPUHP_AP_ONLINE_DYN, "oprof:online", cpu_changed,
					  cpu_going_down);

	if (ret < 0)
		return ret;
	state = ret;
	return 0;
}

void oprof_hotplug_exit(void)
{
	cpuhp_remove_multi_state(state);
}
