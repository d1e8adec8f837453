/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Taking one sample: from a source's interrupt to a row in this CPU's batch.
 * All of it runs with interrupts off, and may run in NMI unless it says otherwise.
 * The settings do not change during a run.
 */
#ifndef _OPROF_SAMPLE_H
#define _OPROF_SAMPLE_H

#include "frame.h"
#include "sampler.h"
#include "source.h"

void oprof_sample_take(const struct oprof_source *source, struct pt_regs *regs, u64 weight);
void oprof_sample_drop(const struct oprof_source *source, enum oprof_stat cause);
void oprof_sample_finish_deferred(struct oprof_sampler *sampler);

static __always_inline void oprof_sample_start_key(union oprof_key *key,
						   const struct oprof_source *source, bool user)
{
	const struct task_struct *task = current;

	/* The kernel pads a name with zeroes. The worker ends one torn by a rename. */
	__builtin_memcpy(&key->word[0], task->comm, sizeof(u64));
	__builtin_memcpy(&key->word[1], task->comm + sizeof(u64), sizeof(u64));
	key->word[2] = !user && is_idle_task(task) ? source->idle_tag : source->tag;
	key->word[3] = 0;
}

/**
 * oprof_sample_try_plain() - take the usual sample without making a call
 * @source: a source of this CPU
 * @nmi: whether we are in NMI
 * @regs: the interrupted context
 * @weight: the events that this sample stands for
 *
 * The usual sample is one frame, in the kernel or in a cached range.
 *
 * Context: Interrupts off, NMI included.
 * Return: false, with nothing changed, if it takes oprof_sample_take().
 */
static __always_inline bool oprof_sample_try_plain(const struct oprof_source *source, bool nmi,
						   struct pt_regs *regs, u64 weight)
{
	unsigned long pc = instruction_pointer(regs);
	const struct oprof_range *range;
	const struct oprof_space *space;
	struct oprof_context *context;
	bool user = user_mode(regs);
	struct oprof_batch *batch;
	union oprof_key key;
	u64 frame;

	if (unlikely(!source->plain[user]))
		return false;
	context = nmi ? &source->sampler->nmi : &source->sampler->irq;

	if (likely(user)) {
		space = oprof_current_space(context->spaces);
		if (unlikely(!oprof_space_is_valid(space)))
			return false;
		range = oprof_space_find(space, pc);
		if (unlikely(!range))
			return false;
		frame = pc + range->bias;
	} else {
		frame = oprof_kernel_frame(pc);
	}

	batch = context->batch;
	oprof_sample_start_key(&key, source, user);
	if (unlikely(!__oprof_table_add(&batch->table, &key, &frame, 1, 1, weight,
					OPROF_TABLE_START)))
		return false;
	batch->stats[OPROF_STAT_RECEIVED]++;
	batch->stats[OPROF_STAT_PATH_CACHED] += user;
	return true;
}

#endif /* _OPROF_SAMPLE_H */
