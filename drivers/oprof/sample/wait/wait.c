// SPDX-License-Identifier: GPL-2.0
#include <linux/ktime.h>
#include <linux/stacktrace.h>

#include "sample/python/frames.h"
#include "sample/sample.h"
#include "sample/stack.h"
#include "sample/unwind/backtrace.h"
#include "sample/wait/wait.h"

static void start_sample(const struct oprof_waiters *waiters, struct oprof_sample *sample,
			 struct task_struct *task)
{
	u8 separate = waiters->sampling->separate;
	struct oprof_sample_key *key = &sample->key.field;

	*key = (struct oprof_sample_key) { .event = waiters->event, .flags = separate, .depth = 1 };
	memcpy(key->comm, task->comm, sizeof(key->comm));
	if (separate & OPROF_SAMPLE_CPU)
		key->cpu = task_cpu(task);
	else if (waiters->sampling->by_cgroup)
		key->cpu = oprof_task_cgroup_id(task);
	if (separate & OPROF_SAMPLE_THREAD) {
		key->pid = task->tgid;
		key->tid = task->pid;
	}
	sample->frames[0] = oprof_frame(OPROF_ID_BLOCKED, 0);
}

/* Add the context's trace from @at to @count. Return whether there is room for more. */
static bool add_kernel_frames(struct oprof_context *context, unsigned int at, unsigned int count,
			      unsigned int limit)
{
	struct oprof_sample *sample = &context->sample;
	unsigned int depth = sample->key.field.depth;

	while (at < count && depth < limit)
		sample->frames[depth++] = oprof_kernel_frame(context->trace[at++] - 1);
	sample->key.field.depth = depth;
	if (depth < limit)
		return true;
	oprof_mark_cut(context->batch, sample, OPROF_STAT_CUT_DEPTH);
	return false;
}

/* Return whether it ends for want of a table. A snapshot would have no weight to go with. */
static bool add_user_callers(struct oprof_sampler *sampler, struct oprof_lookup *lookup,
			     struct pt_regs *regs, const struct oprof_range *range)
{
	struct oprof_context *context = &sampler->irq;
	unsigned int first = context->sample.key.field.depth - 1;
	enum oprof_walk_end end = OPROF_WALK_NO_TABLE;

	if (oprof_sampler_has_tables(sampler) || !oprof_takes_snapshots(&sampler->sampling))
		end = oprof_backtrace_user(sampler, context, lookup, regs, range);
	if (IS_ENABLED(CONFIG_OPROF_PYTHON) && READ_ONCE(context->batch->python) &&
	    !oprof_python_add_frames(sampler, context, lookup, regs, first))
		end = OPROF_WALK_TOO_DEEP;
	if (end != OPROF_WALK_WHOLE)
		oprof_mark_walk_cut(context->batch, &context->sample, end);
	return end == OPROF_WALK_NO_TABLE;
}

static void add_user_frames(struct oprof_sampler *sampler, struct oprof_waiter *waiter,
			    struct pt_regs *regs, bool may_lock)
{
	struct oprof_context *context = &sampler->irq;
	struct oprof_sample *sample = &context->sample;
	unsigned long pc = instruction_pointer(regs);
	const struct oprof_range *range;
	struct oprof_lookup lookup;

	waiter->matches = READ_ONCE(sampler->images->matches);
	oprof_lookup_begin(&lookup, waiter->task, sampler->images, context->spaces,
			   context->batch->stats, may_lock);
	range = oprof_lookup_range(&lookup, pc);
	if (IS_ERR(range)) {
		oprof_add_unknown(sampler, context->batch, sample,
				  oprof_lookup_failure(PTR_ERR(range)));
	} else {
		sample->frames[sample->key.field.depth++] = pc + range->bias;
		if (sampler->sampling.backtrace_depth)
			waiter->lacks_table = add_user_callers(sampler, &lookup, regs, range);
	}
	oprof_lookup_end(&lookup);
}

static struct oprof_row *add_row(struct oprof_sampler *sampler, const union oprof_key *key,
				 const u64 *frames, u64 weight)
{
	struct oprof_batch *batch = sampler->irq.batch;
	struct oprof_row *row;

	do
		row = oprof_table_add(&batch->table, key, frames, 1, weight, OPROF_TABLE_START);
	while (unlikely(!row) && oprof_batch_make_room(sampler, batch));
	return row;
}

/* Put the context's sample into its batch, and return the ticket or 0. */
static u64 commit_stack(struct oprof_sampler *sampler)
{
	const struct oprof_sample *sample = &sampler->irq.sample;
	struct oprof_row *row = add_row(sampler, &sample->key, sample->frames, 0);

	return row ? oprof_ticket(sampler->irq.batch, row) : 0;
}

/* Leave out our own frames, which end where the probe returns to @place. */
static bool add_own_kernel_frames(struct oprof_context *context, unsigned long place,
				  unsigned int limit)
{
	unsigned int count = stack_trace_save(context->trace, OPROF_TRACE_SIZE, 0), at = 0;

	while (at < count && context->trace[at] != place)
		at++;
	if (at < count)
		return add_kernel_frames(context, at, count, limit);
	oprof_mark_cut(context->batch, &context->sample, OPROF_STAT_CUT_KERNEL);
	return false;
}

/**
 * oprof_wait_begin() - note that the current task is leaving its CPU
 * @waiters: the run's
 * @sampler: this CPU's
 * @runnable: the task could have gone on
 * @place: where the scheduler called us from
 *
 * Context: Under the run queue's lock.
 */
void oprof_wait_begin(struct oprof_waiters *waiters, struct oprof_sampler *sampler,
		      bool runnable, unsigned long place)
{
	struct pt_regs *regs = waiters->wanted[true] ? oprof_entry_regs(current) : NULL;
	struct oprof_waiter_set *set = oprof_waiter_set(waiters, current);
	unsigned int limit = sampler->sampling.backtrace_depth;
	struct oprof_context *context = &sampler->irq;
	struct oprof_waiter waiter = {
		.task = current,
		.since = ktime_get_mono_fast_ns(),
		.woken = runnable ? 0 : U64_MAX,
		.ended = U64_MAX,
	};
	bool goes_on = true, added = false;

	start_sample(waiters, &context->sample, current);
	if (limit)
		goes_on = waiters->wanted[false] ? add_own_kernel_frames(context, place, limit) :
						   add_kernel_frames(context, 0, 0, limit);
	if (goes_on && regs)
		add_user_frames(sampler, &waiter, regs, false);
	waiter.ticket = commit_stack(sampler);
	if (waiter.ticket) {
		raw_spin_lock(&set->lock);
		added = oprof_waiter_add(set, &waiter);
		raw_spin_unlock(&set->lock);
	}
	if (!added)
		oprof_batch_drop(context->batch, OPROF_STAT_LOST_OVERFLOW);
}

/* Return whether all of @waiter's time has gone into @sampler's batch. */
static bool commit_time(const struct oprof_waiters *waiters, struct oprof_sampler *sampler,
			struct oprof_waiter *waiter)
{
	const union oprof_key key = {
		.field = { .event = waiters->event, .flags = OPROF_ROW_OF_TICKET, .depth = 1 },
	};
	enum oprof_wait_state state;
	u64 frame, until;

	for (state = 0; state < OPROF_NR_WAIT_STATES; state++) {
		frame = waiter->ticket | state;
		until = oprof_waiter_until(waiter, state, U64_MAX);
		if (until > waiter->since && !add_row(sampler, &key, &frame, until - waiter->since))
			return false;
		waiter->since = until;
	}
	return true;
}

/**
 * oprof_wait_end() - note that a task is about to run on this CPU
 * @waiters: the run's
 * @sampler: this CPU's, or NULL
 * @task: if its time cannot go into a batch, its waiter is left for the worker
 *
 * Context: Under the run queue's lock.
 */
void oprof_wait_end(struct oprof_waiters *waiters, struct oprof_sampler *sampler,
		    struct task_struct *task)
{
	struct oprof_waiter_set *set = oprof_waiter_set(waiters, task);
	struct oprof_waiter *waiter;

	raw_spin_lock(&set->lock);
	waiter = oprof_waiter_find(set, task);
	if (likely(waiter)) {
		waiter->ended = ktime_get_mono_fast_ns();
		if (sampler && waiter->ticket && commit_time(waiters, sampler, waiter))
			oprof_waiter_remove(set, waiter);
		else
			WRITE_ONCE(waiter->task, NULL);
	}
	raw_spin_unlock(&set->lock);
}

/**
 * oprof_wait_take_sleeper() - take the stack of a task that is off its CPU
 * @waiters: the run's
 * @sampler: the caller's own, with an empty batch
 * @waiter: a copy, which gets the ticket. The stack is true if the task has not run by then.
 * @regs: a copy of its user registers, with its memory in use; or NULL
 *
 * Context: Interrupts off.
 */
void oprof_wait_take_sleeper(const struct oprof_waiters *waiters, struct oprof_sampler *sampler,
			     struct oprof_waiter *waiter, struct pt_regs *regs)
{
	unsigned int limit = sampler->sampling.backtrace_depth, count = 0;
	struct oprof_context *context = &sampler->irq;

	waiter->lacks_table = false;
	start_sample(waiters, &context->sample, waiter->task);
	if (limit && waiters->wanted[false])
		count = oprof_trace_sleeper(waiter->task, context->trace, limit);
	if ((!limit || add_kernel_frames(context, 0, count, limit)) && regs) {
		/* The cache knows memory by who uses it, and we have used others'. */
		oprof_space_invalidate(oprof_current_space(context->spaces));
		add_user_frames(sampler, waiter, regs, true);
	}
	waiter->ticket = commit_stack(sampler);
}
