// SPDX-License-Identifier: GPL-2.0
#include <linux/ktime.h>
#include <linux/sched/signal.h>
#include <linux/tracepoint.h>
#include <trace/events/sched.h>

#include "sample/wait/wait.h"
#include "source/scheduler.h"
#include "store/stop.h"

/* Context: Under the run queue's lock, with @prev still the current task. */
static void switched(void *data, bool preempt, struct task_struct *prev, struct task_struct *next,
		     unsigned int prev_state)
{
	struct oprof_waiters *waiters = data;
	struct oprof_sampler *sampler = READ_ONCE(waiters->samplers[smp_processor_id()]);

	if (oprof_waiter_find(oprof_waiter_set(waiters, next), next))
		oprof_wait_end(waiters, sampler, next);
	if (sampler && oprof_wait_is_wanted(waiters, prev) &&
	    oprof_filter_admits(&sampler->sampling.filter, &sampler->irq.batch->verdicts))
		oprof_wait_begin(waiters, sampler, preempt || task_is_running(prev), _RET_IP_);
}

/* Context: Any but NMI. */
static void woken(void *data, struct task_struct *task)
{
	struct oprof_waiter_set *set = oprof_waiter_set(data, task);
	struct oprof_waiter *waiter;
	unsigned long flags;

	if (!oprof_waiter_find(set, task))
		return;
	raw_spin_lock_irqsave(&set->lock, flags);
	waiter = oprof_waiter_find(set, task);
	if (waiter)
		waiter->woken = min(waiter->woken, ktime_get_mono_fast_ns());
	raw_spin_unlock_irqrestore(&set->lock, flags);
}

struct tracepoints {
	struct tracepoint *on_switch;
	struct tracepoint *on_wakeup;
};

static void note_tracepoint(struct tracepoint *tracepoint, void *data)
{
	struct tracepoints *found = data;

	if (!strcmp(tracepoint->name, "sched_switch"))
		found->on_switch = tracepoint;
	else if (!strcmp(tracepoint->name, "sched_wakeup"))
		found->on_wakeup = tracepoint;
}

/* They are not exported. */
static struct tracepoints find_tracepoints(void)
{
	struct tracepoints found = {};

	check_trace_callback_type_sched_switch(switched);
	check_trace_callback_type_sched_wakeup(woken);
	for_each_kernel_tracepoint(note_tracepoint, &found);
	return found;
}

int oprof_scheduler_attach(struct oprof_store *store, const struct oprof_sampling *sampling)
{
	struct oprof_waits *waits = oprof_waits_create(sampling);
	struct tracepoints found = find_tracepoints();
	int err;

	if (!waits)
		return -ENOMEM;
	err = tracepoint_probe_register(found.on_wakeup, woken, &waits->waiters);
	if (err)
		goto destroy;
	err = tracepoint_probe_register(found.on_switch, switched, &waits->waiters);
	if (err)
		goto unregister;
	waits->is_watched = true;
	mutex_lock(&store->lock);
	store->waits = waits;
	mutex_unlock(&store->lock);
	return 0;

unregister:
	tracepoint_probe_unregister(found.on_wakeup, woken, &waits->waiters);
	tracepoint_synchronize_unregister();
destroy:
	oprof_waits_destroy(waits);
	return err;
}

/* Return false if it should be a waiter, and there is no room. */
static bool add_sleeper(struct oprof_waiters *waiters, struct task_struct *task, u64 now)
{
	struct oprof_waiter_set *set = oprof_waiter_set(waiters, task);
	struct oprof_waiter *waiter = NULL;
	bool is_known;

	raw_spin_lock_irq(&set->lock);
	is_known = oprof_waiter_find(set, task);
	if (!is_known)
		waiter = oprof_waiter_add(set, &(struct oprof_waiter) {
			.task = task, .since = now, .woken = U64_MAX, .ended = U64_MAX,
		});
	/* Pairs with the scheduler's: we see that it has woken, or switched() sees the waiter. */
	smp_mb();
	if (waiter && !(oprof_task_is_asleep(task) && oprof_wait_is_wanted(waiters, task)))
		oprof_waiter_remove(set, waiter);
	raw_spin_unlock_irq(&set->lock);
	return is_known || waiter;
}

/* In a hang, the tasks that matter stopped before anyone came to look. */
void oprof_scheduler_start(struct oprof_store *store)
{
	struct task_struct *process, *task;
	u64 now = ktime_get_mono_fast_ns();
	struct oprof_waiters *waiters;
	unsigned int cpu;

	if (!store->waits)
		return;
	waiters = &store->waits->waiters;
	mutex_lock(&store->lock);
	rcu_read_lock();
	for_each_process_thread(process, task) {
		cpu = task_cpu(task);
		if (!READ_ONCE(waiters->samplers[cpu]) || !oprof_wait_is_wanted(waiters, task) ||
		    !oprof_filter_admits_task(&waiters->sampling->filter, task) ||
		    add_sleeper(waiters, task, now))
			continue;
		store->feeds[cpu].stats[OPROF_STAT_RECEIVED]++;
		store->feeds[cpu].stats[OPROF_STAT_LOST_OVERFLOW]++;
	}
	rcu_read_unlock();
	oprof_store_catch_up(store);
	mutex_unlock(&store->lock);
}

void oprof_scheduler_detach(struct oprof_store *store)
{
	struct oprof_waits *waits = store->waits;
	struct tracepoints found;

	if (!waits)
		return;
	mutex_lock(&store->lock);
	oprof_store_catch_up(store);
	waits->is_watched = false;
	mutex_unlock(&store->lock);

	found = find_tracepoints();
	tracepoint_probe_unregister(found.on_switch, switched, &waits->waiters);
	tracepoint_probe_unregister(found.on_wakeup, woken, &waits->waiters);
	tracepoint_synchronize_unregister();

	mutex_lock(&store->lock);
	/* The first takes what the last probes left, and the second settles all debts. */
	oprof_store_flush(store);
	oprof_store_flush(store);
	store->waits = NULL;
	mutex_unlock(&store->lock);
	oprof_waits_destroy(waits);
}

static int scheduler_open(struct oprof_source *source, const struct oprof_request *request,
			  struct oprof_encoding *encoding, struct oprof_why *why)
{
	source->arrival = "scheduler";
	return 0;
}

static void scheduler_prepare(struct oprof_source *source)
{
	struct oprof_waiters *waiters = &source->store->waits->waiters;

	source->harvested = (struct oprof_tally) {};
	source->started = ktime_get();
	mutex_lock(&source->store->lock);
	waiters->event = source->event->id;
	memcpy(waiters->wanted, source->inlet.wanted, sizeof(waiters->wanted));
	mutex_unlock(&source->store->lock);
}

/* Context: Hard IRQ. */
static void scheduler_start(struct oprof_source *source)
{
	WRITE_ONCE(source->store->waits->waiters.samplers[source->cpu], source->inlet.sampler);
}

static bool scheduler_read(struct oprof_source *source, struct oprof_tally *tally)
{
	u64 elapsed = ktime_get() - source->started;

	*tally = (struct oprof_tally) { .enabled = elapsed, .running = elapsed };
	return true;
}

static void scheduler_close(struct oprof_source *source)
{
	if (source->store->waits)
		WRITE_ONCE(source->store->waits->waiters.samplers[source->cpu], NULL);
}

const struct oprof_source_ops *oprof_scheduler_ops(void)
{
	static const struct oprof_source_ops ops = {
		.open = scheduler_open,
		.prepare = scheduler_prepare,
		.start = scheduler_start,
		.read = scheduler_read,
		.close = scheduler_close,
	};

	return &ops;
}
