// SPDX-License-Identifier: GPL-2.0
#include <linux/kthread.h>
#include <linux/ktime.h>
#include <linux/sched/mm.h>
#include <linux/sched/task.h>

#include "sample/stack.h"
#include "sample/wait/wait.h"
#include "store/inspect.h"
#include "store/merge.h"
#include "store/sleepers.h"

/* A walk stops at each file that is new to the session, and the next goes beyond it. */
#define WALKS_MAX	8

/**
 * struct visit - taking the stack of one sleeper
 * @store: whose
 * @sampler: belongs to no CPU
 * @set: where the waiter is
 * @slot: the waiter itself
 * @waiter: a copy, with a reference to its task
 * @regs: a copy of the task's
 */
struct visit {
	struct oprof_store *store;
	struct oprof_sampler *sampler;
	struct oprof_waiter_set *set;
	struct oprof_waiter *slot;
	struct oprof_waiter waiter;
	struct pt_regs regs;
};

/* It was asleep before the run, or its stack was cut where there may be a table by now. */
static bool needs_visit(const struct oprof_store *store, const struct oprof_waiter *waiter)
{
	return waiter->task && store->waits->is_watched &&
	       (!waiter->ticket ||
		(waiter->lacks_table && waiter->matches != store->names->labels.images.matches));
}

/* Only the worker moves a waiter's start, so another start is another wait. */
static bool has_not_run(const struct visit *visit)
{
	lockdep_assert_held(&visit->set->lock);
	return visit->slot->task == visit->waiter.task && visit->slot->since == visit->waiter.since;
}

/* @mm is in use, unless it is NULL. With interrupts off, RCU keeps what the task points to. */
static void walk(struct visit *visit, struct mm_struct *mm)
{
	struct oprof_waiters *waiters = &visit->store->waits->waiters;
	struct task_struct *task = visit->waiter.task;
	struct pt_regs *regs = NULL;
	bool asleep;

	raw_spin_lock_irq(&visit->set->lock);
	asleep = has_not_run(visit);
	if (asleep && mm && task->mm == mm && waiters->wanted[true])
		regs = oprof_entry_regs(task);
	if (regs)
		visit->regs = *regs;
	raw_spin_unlock(&visit->set->lock);
	if (asleep)
		oprof_wait_take_sleeper(waiters, visit->sampler, &visit->waiter,
					regs ? &visit->regs : NULL);
	local_irq_enable();
}

static void visit_sleeper(struct visit *visit)
{
	struct oprof_batch *batch = visit->sampler->irq.batch;
	struct mm_struct *mm = get_task_mm(visit->waiter.task);
	struct oprof_store *store = visit->store;
	unsigned int walks = 0;

	if (mm)
		kthread_use_mm(mm);
	do {
		oprof_batch_clear(batch);
		walk(visit, mm);
		oprof_inspect_pending(store);
	} while (needs_visit(store, &visit->waiter) && ++walks < WALKS_MAX);
	if (mm) {
		kthread_unuse_mm(mm);
		mmput_async(mm);
	}
	oprof_merge_batch(store, visit->sampler->cpu, batch);

	raw_spin_lock_irq(&visit->set->lock);
	if (has_not_run(visit)) {
		visit->waiter.woken = visit->slot->woken;
		*visit->slot = visit->waiter;
	}
	raw_spin_unlock_irq(&visit->set->lock);
}

static void visit_set(struct visit *visit)
{
	struct oprof_waiter_set *set = visit->set;
	unsigned long used = READ_ONCE(set->used);
	unsigned int slot;
	bool needed;

	for_each_set_bit(slot, &used, OPROF_WAITERS_PER_SET) {
		visit->slot = &set->of[slot];
		raw_spin_lock_irq(&set->lock);
		visit->waiter = *visit->slot;
		needed = needs_visit(visit->store, &visit->waiter);
		if (needed)
			get_task_struct(visit->waiter.task);
		raw_spin_unlock_irq(&set->lock);
		if (!needed)
			continue;
		visit_sleeper(visit);
		put_task_struct(visit->waiter.task);
	}
}

/* Context: A kernel thread, which can borrow a task's memory. It never waits for that. */
static void visit_all(void *data)
{
	struct oprof_store *store = data;
	struct oprof_sampling sampling = *store->waits->waiters.sampling;
	unsigned int cpu = cpumask_first(&store->sampling);
	struct visit visit = { .store = store };

	sampling.cpu_buffer_size = 0;
	visit.sampler = oprof_sampler_create(cpu, &sampling, &store->names->labels.images,
					     store->feeds[cpu].sampler->flush);
	if (!visit.sampler)
		return;
	if (!store->has_python || !oprof_sampler_expect_python(visit.sampler))
		for (visit.set = store->waits->waiters.sets;
		     visit.set < oprof_waiter_sets_end(&store->waits->waiters); visit.set++)
			visit_set(&visit);
	oprof_sampler_destroy(visit.sampler);
}

/* Take @waiter's time up to @now, and return its stop; or NULL if that has yet to come. */
static struct oprof_stop *take_time(struct oprof_store *store, struct oprof_waiter *waiter, u64 now,
				    u64 times[OPROF_NR_WAIT_STATES])
{
	struct oprof_stop *stop = oprof_stop_find(store->waits, waiter->ticket);
	enum oprof_wait_state state;

	for (state = 0; stop && state < OPROF_NR_WAIT_STATES; state++) {
		times[state] = oprof_waiter_until(waiter, state, now) - waiter->since;
		waiter->since += times[state];
	}
	return stop;
}

/* Return false, with nothing charged, if it needs a visit and that @may_come. */
static bool charge_waiter(struct oprof_store *store, struct oprof_waiter_set *set,
			  struct oprof_waiter *waiter, u64 now, bool may_come)
{
	u64 *stats = store->feeds[cpumask_first(&store->sampling)].stats;
	u64 times[OPROF_NR_WAIT_STATES];
	struct oprof_stop *stop = NULL;
	enum oprof_wait_state state;
	bool is_used, is_ready;

	raw_spin_lock_irq(&set->lock);
	is_used = set->used & BIT(waiter - set->of);
	is_ready = !is_used || !may_come || !needs_visit(store, waiter);
	if (is_used && is_ready)
		stop = take_time(store, waiter, now, times);
	/* One that ended before the last merge has had all the stack that it will get. */
	if (is_used && waiter->ended < store->waits->merged_from) {
		if (!stop) {
			stats[OPROF_STAT_RECEIVED]++;
			stats[waiter->ticket ? OPROF_STAT_LOST_STORE_FULL :
					       OPROF_STAT_LOST_NO_REGS]++;
		}
		oprof_waiter_remove(set, waiter);
	}
	raw_spin_unlock_irq(&set->lock);

	for (state = 0; stop && state < OPROF_NR_WAIT_STATES; state++) {
		stop->round = store->waits->round;
		if (times[state])
			oprof_stop_charge(store, stop, state, 1, times[state]);
	}
	return is_ready;
}

/* Return whether none has been left for a visit. */
static bool charge_all(struct oprof_store *store, u64 now, bool may_visit)
{
	struct oprof_waiter_set *set;
	unsigned long used;
	unsigned int slot;
	bool all = true;

	for (set = store->waits->waiters.sets; set < oprof_waiter_sets_end(&store->waits->waiters);
	     set++) {
		used = READ_ONCE(set->used);
		for_each_set_bit(slot, &used, OPROF_WAITERS_PER_SET)
			all &= charge_waiter(store, set, &set->of[slot], now, may_visit);
	}
	return all;
}

/* Add the time that each has waited since it was last charged. */
void oprof_sleepers_charge(struct oprof_store *store)
{
	u64 now = ktime_get_mono_fast_ns();

	if (store->waits->waiters.event < 0 || cpumask_empty(&store->sampling))
		return;
	if (!charge_all(store, now, true)) {
		oprof_work_call(visit_all, store);
		charge_all(store, now, false);
	}
	oprof_stops_end_round(store->waits);
}
