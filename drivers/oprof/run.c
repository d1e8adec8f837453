// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>
#include <linux/slab.h>
#include <linux/suspend.h>

#include "buffer.h"
#include "cpus.h"
#include "filter.h"
#include "privilege.h"
#include "run.h"
#include "sampler.h"
#include "settings.h"
#include "source.h"
#include "store.h"
#include "symbol.h"
#include "timer.h"
#include "worker.h"

/* Guards the settings and all that follows. */
DEFINE_MUTEX(oprof_run_lock);

/**
 * struct run - what is being sampled; the arrays are indexed by counter
 * @requests: the settings, with the default event filled in
 * @first: the encodings on the first CPU that has each event
 * @scratch: the encodings on the CPU being opened
 * @note: why the default event is the timer, or NULL
 * @hotplug: our cpuhp state
 * @opened: CPUs whose sources have been opened
 * @stale: CPUs that have gone or come since then; set without the lock
 * @sources: by CPU, and then by counter
 */
struct run {
	struct oprof_request requests[OPROF_COUNTERS_MAX];
	struct oprof_encoding first[OPROF_COUNTERS_MAX];
	struct oprof_encoding scratch[OPROF_COUNTERS_MAX];
	const char *note;
	int hotplug;
	struct cpumask opened;
	struct cpumask stale;
	struct oprof_source *sources[];
};

static struct run *run;
static bool suspended;

static bool is_used(const struct oprof_request *request)
{
	return request->event[0] && request->enabled;
}

bool oprof_running(void)
{
	return run;
}

const struct oprof_source *oprof_run_source(unsigned int cpu, unsigned int counter)
{
	return run ? &run->sources[cpu][counter] : NULL;
}

/* Open as many of @cpu's sources as can be, and return the first error. */
static int open_cpu(unsigned int cpu, struct oprof_why *why)
{
	const struct oprof_encoding *encoding;
	unsigned int counter;
	struct oprof_why more;
	int err, ret;

	cpumask_set_cpu(cpu, &run->opened);
	ret = oprof_cpus_encode(cpu, run->requests, oprof_num_counters(),
				oprof_settings.backtrace_depth, run->scratch, why);
	if (ret)
		return ret;

	for (counter = 0; counter < oprof_num_counters(); counter++) {
		encoding = &run->scratch[counter];
		if (encoding->kind == OPROF_SOURCE_ABSENT)
			continue;
		if (run->first[counter].kind == OPROF_SOURCE_ABSENT)
			run->first[counter] = *encoding;
		err = oprof_source_open(&run->sources[cpu][counter], &run->requests[counter],
					encoding, ret ? &more : why);
		ret = ret ?: err;
	}
	return ret;
}

static void close_cpu(unsigned int cpu)
{
	unsigned int counter;

	for (counter = 0; counter < oprof_num_counters(); counter++)
		oprof_source_close(&run->sources[cpu][counter]);
	cpumask_clear_cpu(cpu, &run->opened);
}

static void close_all(void)
{
	bool software = false;
	unsigned int cpu, counter;

	for_each_cpu(cpu, &run->opened)
		close_cpu(cpu);

	for (counter = 0; counter < oprof_num_counters(); counter++)
		software |= run->first[counter].kind == OPROF_SOURCE_SOFTWARE;
	if (software)
		synchronize_rcu();
}

static void arm_cpu(unsigned int cpu)
{
	struct oprof_sampler *sampler;
	struct oprof_source *source;
	unsigned int counter;

	mutex_lock(&oprof_store_lock);
	oprof_sampler_create(cpu);
	sampler = oprof_sampler_of(cpu);
	for (counter = 0; counter < oprof_num_counters(); counter++)
		if (oprof_counter_events[counter] && !(sampler && run->sources[cpu][counter].ops))
			cpumask_set_cpu(cpu, &oprof_counter_events[counter]->not_counting);
	mutex_unlock(&oprof_store_lock);

	for (counter = 0; counter < oprof_num_counters(); counter++) {
		source = &run->sources[cpu][counter];
		source->event = oprof_counter_events[counter];
		if (sampler && source->ops)
			oprof_source_arm(source, sampler);
	}
}

/*
 * Bring the sources in line with the CPUs. The hotplug callbacks cannot do it:
 * making or freeing a software event takes the lock that they run under.
 */
static void reconcile(void)
{
	struct oprof_why why;
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		if (cpumask_test_and_clear_cpu(cpu, &run->stale))
			close_cpu(cpu);
		if (!cpu_online(cpu) || !oprof_filter_admits_cpu(cpu) ||
		    cpumask_test_cpu(cpu, &run->opened))
			continue;
		/* What fails to open shows as not counting, unless the CPU has gone again. */
		if (!open_cpu(cpu, &why) || cpu_active(cpu))
			arm_cpu(cpu);
	}
}

static void reconcile_later(struct work_struct *work)
{
	mutex_lock(&oprof_run_lock);
	/* Let the hotplug operation that called us finish. */
	cpus_read_lock();
	cpus_read_unlock();
	if (run && !suspended)
		reconcile();
	mutex_unlock(&oprof_run_lock);
}

static DECLARE_WORK(reconcile_work, reconcile_later);

static int cpu_changed(unsigned int cpu)
{
	cpumask_set_cpu(cpu, &run->stale);
	oprof_worker_queue(&reconcile_work);
	return 0;
}

static int cpu_going_down(unsigned int cpu)
{
	unsigned int counter;

	for (counter = 0; counter < oprof_num_counters(); counter++)
		oprof_timer_cpu_down(&run->sources[cpu][counter]);
	return cpu_changed(cpu);
}

/* The boot CPU gets no hotplug callback, yet its PMU forgets everything. */
static int power_event(struct notifier_block *block, unsigned long action, void *unused)
{
	mutex_lock(&oprof_run_lock);
	suspended = action == PM_SUSPEND_PREPARE || action == PM_HIBERNATION_PREPARE ||
		    action == PM_RESTORE_PREPARE;
	if (run && suspended)
		close_all();
	else if (run)
		reconcile();
	mutex_unlock(&oprof_run_lock);
	return NOTIFY_OK;
}

static struct notifier_block power_notifier = { .notifier_call = power_event };

static int open_all(struct oprof_why *why)
{
	unsigned int cpu, counter;
	int err = 0;

	memset(run->first, 0, sizeof(run->first));
	for_each_online_cpu(cpu) {
		if (!oprof_filter_admits_cpu(cpu))
			continue;
		err = open_cpu(cpu, why);
		if (err && !cpu_active(cpu)) {
			close_cpu(cpu);
			err = 0;
		}
		if (err)
			break;
	}

	if (!err && cpumask_empty(&run->opened))
		err = oprof_fail(why, -EINVAL, "no CPU in filter/cpus is online: choose others");
	for (counter = 0; counter < oprof_num_counters(); counter++)
		if (!err && is_used(&run->requests[counter]) &&
		    run->first[counter].kind == OPROF_SOURCE_ABSENT)
			err = oprof_fail(why, -EOPNOTSUPP,
					 "none of the chosen CPUs has %s: choose another event, or other CPUs",
					 run->requests[counter].event);
	if (err)
		close_all();
	return err;
}

static int open_default(struct oprof_why *why)
{
	struct oprof_request *request = &run->requests[0];
	int err;

	strscpy(request->event, "cycles", sizeof(request->event));
	err = open_all(why);
	if (err == -ENXIO)
		run->note = "the module parameter \"timer\" is set";
	else if (err == -EBUSY)
		run->note = "no hardware counter is free";
	else if (err == -EOPNOTSUPP)
		run->note = "this machine has no PMU that counts cycles";
	else
		return err;

	why->text[0] = '\0';
	strscpy(request->event, "TIMER", sizeof(request->event));
	return open_all(why);
}

static int check_and_open(struct oprof_why *why)
{
	bool written = false, used = false, kernel = false;
	const struct oprof_request *request;
	unsigned int counter;
	int err;

	for (counter = 0; counter < oprof_num_counters(); counter++)
		written |= run->requests[counter].event[0];
	for (counter = 0; counter < oprof_num_counters(); counter++) {
		request = &run->requests[counter];
		if (written ? is_used(request) : !counter && request->enabled) {
			used = true;
			kernel |= request->kernel;
		}
	}
	if (!used)
		return oprof_fail(why, -EINVAL,
				  "no counter with an event is enabled: write 1 to counters/N/enabled");

	if (oprof_settings_snapshots() && !OPROF_ARCH_SNAPSHOTS)
		return oprof_fail(why, -EOPNOTSUPP,
				  "user stacks cannot be copied on this architecture: write 0 to user_stack_size");
	if (oprof_settings_snapshots() && !oprof_buffer_has_reader())
		return oprof_fail(why, -EINVAL,
				  "copies of user stacks need a reader: open buffer, or write 0 to user_stack_size");

	err = oprof_check_security(kernel, why);
	if (!err)
		err = written ? open_all(why) : open_default(why);
	return err == -ENXIO ? -EOPNOTSUPP : err;
}

/* Everything that can fail once the sources are open. */
static int prepare_store(struct oprof_why *why)
{
	unsigned int cpu;
	int err;

	mutex_lock(&oprof_store_lock);
	err = oprof_store_prepare();
	for_each_cpu(cpu, &run->opened)
		err = err ?: oprof_sampler_create(cpu);
	err = err ?: oprof_events_adopt(run->requests, run->first, run->note, why);
	if (err)
		oprof_samplers_destroy();
	else
		oprof_buffer_run_started();
	oprof_events_prune();
	mutex_unlock(&oprof_store_lock);
	return err;
}

static void free_run(void)
{
	unsigned int cpu;

	if (run->hotplug > 0)
		cpuhp_remove_state_nocalls(run->hotplug);
	for_each_possible_cpu(cpu)
		kfree(run->sources[cpu]);
	kvfree(run);
	run = NULL;
}

static int allocate_run(void)
{
	unsigned int cpu, counter;

	run = kvzalloc(struct_size(run, sources, nr_cpu_ids), GFP_KERNEL);
	if (!run)
		return -ENOMEM;
	memcpy(run->requests, oprof_settings.counters, sizeof(run->requests));

	for_each_possible_cpu(cpu) {
		run->sources[cpu] = kcalloc_node(oprof_num_counters(), sizeof(struct oprof_source),
						 GFP_KERNEL, cpu_to_node(cpu));
		if (!run->sources[cpu])
			return -ENOMEM;
		for (counter = 0; counter < oprof_num_counters(); counter++)
			oprof_source_init(&run->sources[cpu][counter], cpu);
	}

	run->hotplug = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "oprof:online",
						 cpu_changed, cpu_going_down);
	return min(run->hotplug, 0);
}

int oprof_run_start(struct oprof_why *why)
{
	unsigned int cpu;
	int err;

	lockdep_assert_held(&oprof_run_lock);
	if (run)
		return 0;

	err = allocate_run() ?: check_and_open(why) ?: prepare_store(why);
	if (err) {
		if (run) {
			close_all();
			free_run();
		}
		return err;
	}

	oprof_symbols_watch_modules();
	for_each_cpu(cpu, &run->opened)
		arm_cpu(cpu);
	oprof_worker_start();
	return 0;
}

void oprof_run_stop(void)
{
	lockdep_assert_held(&oprof_run_lock);
	if (!run)
		return;

	close_all();
	free_run();

	mutex_lock(&oprof_store_lock);
	oprof_samplers_quiesce();
	oprof_store_flush();
	oprof_samplers_destroy();
	oprof_buffer_run_stopped();
	mutex_unlock(&oprof_store_lock);

	oprof_worker_stop();
	oprof_symbols_unwatch_modules();
}

/* Bring the events' totals up to date. */
void oprof_run_harvest(void)
{
	unsigned int cpu, counter;

	if (!run)
		return;
	for_each_cpu(cpu, &run->opened)
		for (counter = 0; counter < oprof_num_counters(); counter++)
			oprof_source_harvest(&run->sources[cpu][counter]);
}

/* A notifier's own lock nests outside oprof_run_lock, so it stays registered. */
void oprof_run_init(void)
{
	register_pm_notifier(&power_notifier);
}

void oprof_run_exit(void)
{
	unregister_pm_notifier(&power_notifier);
	mutex_lock(&oprof_run_lock);
	oprof_run_stop();
	mutex_unlock(&oprof_run_lock);
	cancel_work_sync(&reconcile_work);
}
