// SPDX-License-Identifier: GPL-2.0
#include <linux/hardirq.h>
#include <linux/sched/task_stack.h>

#include "backtrace.h"
#include "filter.h"
#include "sample.h"
#include "settings.h"
#include "snapshot.h"

static __always_inline struct oprof_context *this_context(struct oprof_sampler *sampler)
{
	return in_nmi() ? &sampler->nmi : &sampler->irq;
}

static noinline void commit_past_limit(struct oprof_sampler *sampler, struct oprof_batch *batch,
				       const struct oprof_sample *sample)
{
	if (batch->table.limit < batch->table.size) {
		batch->table.limit = batch->table.size;
		irq_work_queue(&sampler->call_worker);
		if (oprof_table_add(&batch->table, &sample->key, sample->frames, 1, sample->weight,
				    OPROF_TABLE_START))
			return;
	}
	batch->stats[OPROF_STAT_LOST_OVERFLOW]++;
}

static __always_inline void commit(struct oprof_sampler *sampler, struct oprof_batch *batch,
				   const struct oprof_sample *sample)
{
	if (unlikely(!oprof_table_add(&batch->table, &sample->key, sample->frames, 1,
				      sample->weight, OPROF_TABLE_START)))
		commit_past_limit(sampler, batch, sample);
}

/* End @sample with a user frame that has no name, and count the @cause. */
static void add_unknown(struct oprof_batch *batch, struct oprof_sample *sample,
			enum oprof_stat cause)
{
	struct oprof_sample_key *key = &sample->key.field;

	if (!key->depth)
		batch->stats[cause]++;
	sample->frames[key->depth++] = OPROF_FRAME_UNKNOWN;
	if (oprof_settings.backtrace_depth)
		key->flags |= OPROF_SAMPLE_TRUNCATED;
}

static enum oprof_stat cause_of(int err)
{
	switch (err) {
	case -ENOENT:
		return OPROF_STAT_UNRESOLVED_NO_MAPPING;
	case -ENOSPC:
		return OPROF_STAT_UNRESOLVED_IMAGES_FULL;
	default:
		return OPROF_STAT_UNRESOLVED_BUSY;
	}
}

/* Return 0, 1 if the sample has left as a snapshot, or -EAGAIN. */
static __always_inline int add_user_callers(struct oprof_sampler *sampler,
					    struct oprof_context *context,
					    struct oprof_lookup *lookup,
					    struct oprof_sample *sample, struct pt_regs *regs)
{
	int err = -EBUSY;

	if (regs && sampler->ring) {
		err = oprof_snapshot_take(sampler, lookup, sample, regs);
		if (!err)
			return 1;
	} else if (regs) {
		err = oprof_backtrace_user(context, lookup, sample, regs);
	}

	if (err == -EAGAIN)
		return err;
	if (err)
		sample->key.field.flags |= OPROF_SAMPLE_TRUNCATED;
	return 0;
}

/*
 * Add the user frames from @pc up, and commit @sample. Without @regs there is no
 * going beyond @pc. Return false, with @sample as it was, if NMI cannot do it.
 */
static __always_inline bool finish(struct oprof_sampler *sampler, struct oprof_context *context,
				   struct oprof_sample *sample, unsigned long pc,
				   struct pt_regs *regs, bool may_lock)
{
	struct oprof_sample_key *key = &sample->key.field;
	struct oprof_batch *batch = context->batch;
	unsigned int kernel_depth = key->depth;
	const struct oprof_range *range;
	struct oprof_lookup lookup;
	int ret = 0;

	oprof_lookup_begin(&lookup, context->spaces, batch->stats, may_lock);
	range = oprof_lookup_range(&lookup, pc);
	if (!IS_ERR(range)) {
		sample->frames[key->depth++] = pc + range->bias;
		if (oprof_settings.backtrace_depth)
			ret = add_user_callers(sampler, context, &lookup, sample, regs);
	} else if (PTR_ERR(range) == -EAGAIN) {
		ret = -EAGAIN;
	} else {
		add_unknown(batch, sample, cause_of(PTR_ERR(range)));
	}
	oprof_lookup_end(&lookup);

	if (ret < 0) {
		key->depth = kernel_depth;
		return false;
	}
	/* A snapshot is counted when the worker finds it, so that a reset sees all or nothing. */
	if (ret)
		batch->stats[OPROF_STAT_RECEIVED]--;
	else
		commit(sampler, batch, sample);
	return true;
}

/* Context: NMI. */
static noinline void defer(struct oprof_sampler *sampler, struct oprof_sample *sample,
			   struct pt_regs *regs)
{
	struct oprof_batch *batch = sampler->nmi.batch;
	unsigned int head = sampler->deferred_head;
	struct oprof_deferred *deferred = &sampler->deferred[head % OPROF_DEFERRED_MAX];

	if (head - READ_ONCE(sampler->deferred_tail) == OPROF_DEFERRED_MAX) {
		add_unknown(batch, sample, OPROF_STAT_UNRESOLVED_BUSY);
		commit(sampler, batch, sample);
		return;
	}

	deferred->task = oprof_current_id();
	deferred->pc = instruction_pointer(regs);
	deferred->sp = user_stack_pointer(regs);
	deferred->sample.key = sample->key;
	deferred->sample.weight = sample->weight;
	memcpy(deferred->sample.frames, sample->frames, sample->key.field.depth * sizeof(u64));
	WRITE_ONCE(sampler->deferred_head, head + 1);

	/* It is counted in the batch that it ends up in. */
	batch->stats[OPROF_STAT_RECEIVED]--;
	irq_work_queue(&sampler->finish);
}

/**
 * oprof_sample_finish_deferred() - add the user frames that the NMI could not
 * @sampler: this CPU's
 *
 * Context: Hard IRQ.
 */
void oprof_sample_finish_deferred(struct oprof_sampler *sampler)
{
	unsigned int head = READ_ONCE(sampler->deferred_head);
	struct oprof_batch *batch = sampler->irq.batch;
	struct pt_regs *regs = task_pt_regs(current);
	struct oprof_deferred *deferred;
	unsigned int tail;

	/* The other side is this CPU's NMI, so only the compiler can reorder. */
	barrier();
	for (tail = sampler->deferred_tail; tail != head; tail++) {
		deferred = &sampler->deferred[tail % OPROF_DEFERRED_MAX];
		batch->stats[OPROF_STAT_RECEIVED]++;
		batch->stats[OPROF_STAT_PATH_DEFERRED]++;

		if (oprof_is_current(&deferred->task)) {
			/* If it has called or returned since, its stack is another. */
			finish(sampler, &sampler->irq, &deferred->sample, deferred->pc,
			       user_stack_pointer(regs) == deferred->sp ? regs : NULL, true);
		} else {
			add_unknown(batch, &deferred->sample, OPROF_STAT_UNRESOLVED_TASK_GONE);
			commit(sampler, batch, &deferred->sample);
		}
	}
	barrier();
	WRITE_ONCE(sampler->deferred_tail, tail);
}

/* Where the current task entered the kernel, if its memory is still that program's. */
static struct pt_regs *entry_regs(void)
{
	struct pt_regs *regs = task_pt_regs(current);

	if (!current->mm || current->flags & OPROF_PF_NO_USER_MODE || current->in_execve)
		return NULL;
	return user_mode(regs) ? regs : NULL;
}

/* Add the kernel frames. Return where the stack goes on in user mode, if it does. */
static struct pt_regs *add_kernel_frames(struct oprof_context *context,
					 struct oprof_sample *sample, struct pt_regs *regs)
{
	struct oprof_sample_key *key = &sample->key.field;
	struct pt_regs *user_regs;

	sample->frames[key->depth++] = oprof_kernel_frame(instruction_pointer(regs));
	if (!oprof_settings.backtrace_depth)
		return NULL;

	user_regs = entry_regs();
	/* Callers after a gap would look like the callers of the last frame found. */
	if (!oprof_backtrace_kernel(context, sample, regs) ||
	    (user_regs && key->depth == oprof_settings.backtrace_depth)) {
		key->flags |= OPROF_SAMPLE_TRUNCATED;
		return NULL;
	}
	return user_regs;
}

/**
 * oprof_sample_take() - record that @source interrupted @regs
 * @source: an armed source of this CPU
 * @regs: the interrupted context
 * @weight: the events that this sample stands for
 *
 * Context: Interrupts off, NMI included.
 */
void oprof_sample_take(const struct oprof_source *source, struct pt_regs *regs, u64 weight)
{
	struct oprof_sampler *sampler = source->sampler;
	struct oprof_context *context = this_context(sampler);
	struct oprof_sample *sample = &context->sample;
	struct oprof_batch *batch = context->batch;
	bool user = user_mode(regs);

	/* Skid carried a user-mode event into the kernel: charge it to the way in. */
	if (unlikely(!user && !source->wanted[false]) && source->skids && entry_regs()) {
		regs = task_pt_regs(current);
		user = true;
	}
	if (!source->wanted[user] || (source->filtered && !oprof_filter_admits_current())) {
		oprof_sample_drop(source, OPROF_STAT_FILTERED);
		return;
	}

	batch->stats[OPROF_STAT_RECEIVED]++;
	oprof_sample_start_key(&sample->key, source, user);
	sample->key.field.depth = 0;
	sample->weight = weight;
	if (sample->key.field.flags & OPROF_SAMPLE_THREAD) {
		sample->key.field.pid = current->tgid;
		sample->key.field.tid = current->pid;
	}

	if (!user) {
		regs = add_kernel_frames(context, sample, regs);
	} else if (unlikely(!current->mm)) {
		/* A precise record can be delivered after its task has let go of its memory. */
		add_unknown(batch, sample, OPROF_STAT_UNRESOLVED_TASK_GONE);
		regs = NULL;
	}

	if (!regs)
		commit(sampler, batch, sample);
	else if (!finish(sampler, context, sample, instruction_pointer(regs), regs,
			 !in_nmi() && !source->in_scheduler))
		defer(sampler, sample, regs);
}

/**
 * oprof_sample_drop() - account for a sample that is not recorded
 * @source: an armed source of this CPU
 * @cause: why not
 *
 * Context: Interrupts off, NMI included.
 */
void oprof_sample_drop(const struct oprof_source *source, enum oprof_stat cause)
{
	struct oprof_batch *batch = this_context(source->sampler)->batch;

	batch->stats[OPROF_STAT_RECEIVED]++;
	batch->stats[cause]++;
}
