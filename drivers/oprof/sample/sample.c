// SPDX-License-Identifier: GPL-2.0
#include <linux/hardirq.h>
#include <linux/sched/task_stack.h>

#include "sample/python/frames.h"
#include "sample/sample.h"
#include "sample/snapshot.h"
#include "sample/stack.h"
#include "sample/unwind/backtrace.h"

static __always_inline struct oprof_context *this_context(struct oprof_sampler *sampler)
{
	return in_nmi() ? &sampler->nmi : &sampler->irq;
}

static noinline void commit_past_limit(struct oprof_sampler *sampler, struct oprof_batch *batch,
				       const struct oprof_sample *sample)
{
	if (!oprof_batch_make_room(sampler, batch) ||
	    !oprof_table_add(&batch->table, &sample->key, sample->frames, 1, sample->weight,
			     OPROF_TABLE_START))
		batch->stats[OPROF_STAT_LOST_OVERFLOW]++;
}

static __always_inline void commit(struct oprof_sampler *sampler, struct oprof_batch *batch,
				   const struct oprof_sample *sample)
{
	if (unlikely(!oprof_table_add(&batch->table, &sample->key, sample->frames, 1,
				      sample->weight, OPROF_TABLE_START)))
		commit_past_limit(sampler, batch, sample);
}

/* Return as add_user_callers() does. */
static noinline int take_snapshot(struct oprof_sampler *sampler, struct oprof_context *context,
				  struct oprof_lookup *lookup, struct pt_regs *regs)
{
	int err = oprof_snapshot_take(sampler, lookup, &context->sample, regs);

	if (!err || err == -EAGAIN)
		return err ?: 1;
	context->batch->stats[OPROF_STAT_RING_FULL] += err == -ENOBUFS;
	oprof_mark_cut(context->batch, &context->sample, OPROF_STAT_CUT_NO_TABLE);
	return 0;
}

/* Return 0, 1 if the sample has left as a snapshot, or -EAGAIN. */
static __always_inline int add_user_callers(struct oprof_sampler *sampler,
					    struct oprof_context *context,
					    struct oprof_lookup *lookup, struct pt_regs *regs,
					    const struct oprof_range *range)
{
	struct oprof_sample *sample = &context->sample;
	unsigned int depth = sample->key.field.depth;
	enum oprof_walk_end end;

	if (!regs)
		end = OPROF_WALK_BAD_STACK;
	else if (sampler->snapshots && !oprof_sampler_has_tables(sampler))
		end = OPROF_WALK_NO_TABLE;
	else
		end = oprof_backtrace_user(sampler, context, lookup, regs, range);

	if (end == OPROF_WALK_NOT_NOW)
		return -EAGAIN;
	if (end == OPROF_WALK_NO_TABLE && sampler->snapshots) {
		oprof_key_set_depth(&sample->key.field, depth);
		return take_snapshot(sampler, context, lookup, regs);
	}
	if (IS_ENABLED(CONFIG_OPROF_PYTHON) && READ_ONCE(context->batch->python) && regs &&
	    !oprof_python_add_frames(sampler, context, lookup, regs, depth - 1))
		end = OPROF_WALK_TOO_DEEP;
	if (unlikely(end != OPROF_WALK_WHOLE))
		oprof_mark_walk_cut(context->batch, sample, end);
	return 0;
}

/*
 * Add the user frames from @pc up, and commit @context's sample. Without @regs there is
 * no going beyond @pc. Return false, with the sample as it was, if NMI cannot do it.
 */
static __always_inline bool finish(struct oprof_sampler *sampler, struct oprof_context *context,
				   unsigned long pc, struct pt_regs *regs, bool may_lock)
{
	struct oprof_sample *sample = &context->sample;
	struct oprof_sample_key *key = &sample->key.field;
	struct oprof_batch *batch = context->batch;
	unsigned int kernel_depth = key->depth;
	const struct oprof_range *range;
	struct oprof_lookup lookup;
	int ret = 0;

	oprof_lookup_begin(&lookup, current, sampler->images, context->spaces, batch->stats,
			   may_lock);
	range = oprof_lookup_range(&lookup, pc);
	if (!IS_ERR(range)) {
		sample->frames[key->depth++] = pc + range->bias;
		if (sampler->sampling.backtrace_depth)
			ret = add_user_callers(sampler, context, &lookup, regs, range);
	} else if (PTR_ERR(range) == -EAGAIN) {
		ret = -EAGAIN;
	} else {
		oprof_add_unknown(sampler, batch, sample, oprof_lookup_failure(PTR_ERR(range)));
	}
	oprof_lookup_end(&lookup);

	if (ret < 0) {
		oprof_key_set_depth(key, kernel_depth);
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
		oprof_add_unknown(sampler, batch, sample, OPROF_STAT_UNRESOLVED_BUSY);
		commit(sampler, batch, sample);
		return;
	}

	deferred->task = oprof_current_id();
	deferred->pc = instruction_pointer(regs);
	deferred->sp = user_stack_pointer(regs);
	deferred->key = sample->key;
	deferred->weight = sample->weight;
	memcpy(deferred->frames, sample->frames, sample->key.field.depth * sizeof(u64));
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
	struct oprof_sample *sample = &sampler->irq.sample;
	struct oprof_deferred *deferred;
	unsigned int tail;

	/* The other side is this CPU's NMI, so only the compiler can reorder. */
	barrier();
	for (tail = sampler->deferred_tail; tail != head; tail++) {
		deferred = &sampler->deferred[tail % OPROF_DEFERRED_MAX];
		batch->stats[OPROF_STAT_RECEIVED]++;
		batch->stats[OPROF_STAT_PATH_DEFERRED]++;
		sample->key = deferred->key;
		sample->weight = deferred->weight;
		memcpy(sample->frames, deferred->frames, sample->key.field.depth * sizeof(u64));

		if (oprof_is_current(&deferred->task)) {
			/* Once it has run on, its registers are no longer the sample's. */
			bool same = user_stack_pointer(regs) == deferred->sp &&
				    instruction_pointer(regs) == deferred->pc;

			finish(sampler, &sampler->irq, deferred->pc, same ? regs : NULL, true);
		} else {
			oprof_add_unknown(sampler, batch, sample, OPROF_STAT_UNRESOLVED_TASK_GONE);
			commit(sampler, batch, sample);
		}
	}
	barrier();
	WRITE_ONCE(sampler->deferred_tail, tail);
}

/* Add the kernel frames. Return where the stack goes on in user mode, if it does. */
static struct pt_regs *add_kernel_frames(struct oprof_context *context,
					 struct oprof_sample *sample, struct pt_regs *regs,
					 unsigned int depth)
{
	struct oprof_sample_key *key = &sample->key.field;
	struct pt_regs *user_regs;

	sample->frames[key->depth++] = oprof_kernel_frame(instruction_pointer(regs));
	if (!depth)
		return NULL;

	user_regs = oprof_entry_regs(current);
	/* Callers after a gap would look like the callers of the last frame found. */
	if (!oprof_backtrace_kernel(context, sample, regs, depth) ||
	    (user_regs && (key->depth == depth || oprof_arch_in_entry_code(regs)))) {
		oprof_mark_cut(context->batch, sample,
			       key->depth == depth ? OPROF_STAT_CUT_DEPTH : OPROF_STAT_CUT_KERNEL);
		return NULL;
	}
	return user_regs;
}

/* Return the place to charge a sample to, or NULL if it is not wanted. */
static __always_inline struct pt_regs *admit(const struct oprof_inlet *inlet,
					     struct oprof_batch *batch, struct pt_regs *regs)
{
	/* Skid carried a user-mode event into the kernel: charge it to the way in. */
	if (unlikely(!user_mode(regs) && !inlet->wanted[false]) && inlet->skids &&
	    oprof_entry_regs(current) && !oprof_arch_in_entry_code(regs))
		regs = task_pt_regs(current);

	if (!inlet->wanted[!!user_mode(regs)])
		return NULL;
	if (inlet->filtered &&
	    !oprof_filter_admits(&inlet->sampler->sampling.filter, &batch->verdicts))
		return NULL;
	return regs;
}

/* Count a sample of the current task, and give it all but its frames. */
static __always_inline void begin(const struct oprof_inlet *inlet, struct oprof_batch *batch,
				  struct oprof_sample *sample, bool user, u64 weight)
{
	batch->stats[OPROF_STAT_RECEIVED]++;
	oprof_sample_start_key(&sample->key, inlet, user);
	sample->key.field.depth = 0;
	sample->weight = weight;
}

/**
 * oprof_sample_take() - record that an event interrupted @regs
 * @inlet: an open one of this CPU's
 * @regs: the interrupted context
 * @weight: the events that this sample stands for
 *
 * Context: Interrupts off, NMI included.
 */
void oprof_sample_take(const struct oprof_inlet *inlet, struct pt_regs *regs, u64 weight)
{
	struct oprof_sampler *sampler = inlet->sampler;
	struct oprof_context *context = this_context(sampler);
	struct oprof_sample *sample = &context->sample;
	struct oprof_batch *batch = context->batch;
	bool user;

	regs = admit(inlet, batch, regs);
	if (!regs) {
		oprof_batch_drop(batch, OPROF_STAT_FILTERED);
		return;
	}
	user = user_mode(regs);
	begin(inlet, batch, sample, user, weight);

	if (!user) {
		regs = add_kernel_frames(context, sample, regs, sampler->sampling.backtrace_depth);
	} else if (unlikely(!current->mm)) {
		/* A precise record can be delivered after its task has let go of its memory. */
		oprof_add_unknown(sampler, batch, sample, OPROF_STAT_UNRESOLVED_TASK_GONE);
		regs = NULL;
	}

	if (!regs)
		commit(sampler, batch, sample);
	else if (!finish(sampler, context, instruction_pointer(regs), regs,
			 !in_nmi() && !inlet->in_scheduler))
		defer(sampler, sample, regs);
}

/**
 * oprof_sample_late() - record the events that went by while an interrupt was held up
 * @inlet: an open one of this CPU's
 * @regs: where it came in the end, which says nothing of where they happened
 * @weight: how many they were
 *
 * Context: Interrupts off, NMI included.
 */
void oprof_sample_late(const struct oprof_inlet *inlet, struct pt_regs *regs, u64 weight)
{
	struct oprof_context *context = this_context(inlet->sampler);
	struct oprof_sample *sample = &context->sample;
	struct oprof_sample_key *key = &sample->key.field;

	regs = admit(inlet, context->batch, regs);
	if (!regs)
		return;
	begin(inlet, context->batch, sample, user_mode(regs), weight);
	strscpy_pad(key->comm, "[late]", sizeof(key->comm));
	sample->frames[key->depth++] = oprof_frame(OPROF_ID_LATE, 0);
	context->batch->stats[OPROF_STAT_LATE]++;
	commit(inlet->sampler, context->batch, sample);
}

/**
 * oprof_sample_drop() - account for a sample that is not recorded
 * @inlet: an open one of this CPU's
 * @cause: why not
 *
 * Context: Interrupts off, NMI included.
 */
void oprof_sample_drop(const struct oprof_inlet *inlet, enum oprof_stat cause)
{
	oprof_batch_drop(this_context(inlet->sampler)->batch, cause);
}

/**
 * oprof_inlet_open() - let samples in
 * @inlet: has its @wanted, @picks_tasks, @skids and @in_scheduler set
 * @sampler: this CPU's
 * @event: the id to keep them under
 *
 * Opening it on its own CPU spares every sample a barrier.
 *
 * Context: Hard IRQ.
 */
void oprof_inlet_open(struct oprof_inlet *inlet, struct oprof_sampler *sampler, unsigned int event)
{
	const struct oprof_sampling *sampling = &sampler->sampling;
	bool plain = !sampling->backtrace_depth;
	union oprof_key key = {
		.field = {
			.event = event,
			.flags = sampling->separate,
			.depth = 1,
			.cpu = sampling->separate & OPROF_SAMPLE_CPU ? sampler->cpu : 0,
		},
	};

	inlet->sampler = sampler;
	inlet->tag = key.word[2];
	key.field.flags |= OPROF_SAMPLE_IDLE;
	inlet->idle_tag = key.word[2];
	inlet->thread_mask = sampling->separate & OPROF_SAMPLE_THREAD ? ~0ULL : 0;
	inlet->filtered = !inlet->picks_tasks && oprof_filter_is_set(&sampling->filter);
	inlet->by_cgroup = sampling->by_cgroup;

	/* The other side is this CPU's NMI, so only the compiler can reorder. */
	barrier();
	WRITE_ONCE(inlet->plain[false], plain && inlet->wanted[false]);
	WRITE_ONCE(inlet->plain[true], plain && inlet->wanted[true]);
}

/* After this, oprof_sample_try_plain() takes no more. */
void oprof_inlet_close(struct oprof_inlet *inlet)
{
	WRITE_ONCE(inlet->plain[false], false);
	WRITE_ONCE(inlet->plain[true], false);
}
