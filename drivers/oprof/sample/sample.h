/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Taking one sample: from a source's interrupt to a row in this CPU's batch.
 * All of it runs with interrupts off, and may run in NMI unless it says otherwise.
 */
#ifndef _OPROF_SAMPLE_SAMPLE_H
#define _OPROF_SAMPLE_SAMPLE_H

#include "sample/frame.h"
#include "sample/sampler.h"

/**
 * struct oprof_inlet - how the samples of one event enter one CPU's sampler
 * @sampler: the CPU's
 * @tag: the third word of the key of a sample with one frame
 * @idle_tag: the same, for the idle task
 * @thread_mask: all ones if threads are kept apart
 * @wanted: by user_mode(), whether to sample that mode
 * @plain: likewise, and it is open, and needs no stack
 * @filtered: not every task is sampled
 * @by_cgroup: cgroups are kept apart
 * @picks_tasks: the source leaves nothing to the filter
 * @skids: the interrupt comes some time after the event
 * @in_scheduler: it comes under a run queue's lock
 */
struct oprof_inlet {
	struct oprof_sampler *sampler;
	u64 tag;
	u64 idle_tag;
	u64 thread_mask;
	bool wanted[2];
	bool plain[2];
	bool filtered;
	bool by_cgroup;
	bool picks_tasks;
	bool skids;
	bool in_scheduler;
};

void oprof_inlet_open(struct oprof_inlet *inlet, struct oprof_sampler *sampler, unsigned int event);
void oprof_inlet_close(struct oprof_inlet *inlet);

void oprof_sample_take(const struct oprof_inlet *inlet, struct pt_regs *regs, u64 weight);
void oprof_sample_late(const struct oprof_inlet *inlet, struct pt_regs *regs, u64 weight);
void oprof_sample_drop(const struct oprof_inlet *inlet, enum oprof_stat cause);
void oprof_sample_finish_deferred(struct oprof_sampler *sampler);

static __always_inline void oprof_batch_drop(struct oprof_batch *batch, enum oprof_stat cause)
{
	batch->stats[OPROF_STAT_RECEIVED]++;
	batch->stats[cause]++;
}

static __always_inline void oprof_sample_start_key(union oprof_key *key,
						   const struct oprof_inlet *inlet, bool user)
{
	const struct task_struct *task = current;

	/* The kernel pads a name with zeroes. The worker ends one torn by a rename. */
	__builtin_memcpy(&key->word[0], task->comm, sizeof(u64));
	__builtin_memcpy(&key->word[1], task->comm + sizeof(u64), sizeof(u64));
	key->word[2] = !user && is_idle_task(task) ? inlet->idle_tag : inlet->tag;
	if (inlet->by_cgroup)
		key->field.cpu = oprof_task_cgroup_id(task);
	key->field.pid = task->tgid;
	key->field.tid = task->pid;
	key->word[3] &= inlet->thread_mask;
}

/**
 * oprof_sample_try_plain() - take the usual sample without making a call
 * @inlet: one of this CPU's
 * @nmi: whether we are in NMI
 * @regs: the interrupted context
 * @weight: the events that this sample stands for
 *
 * The usual sample is one frame, in the kernel or in a cached range, and of a task
 * that the filter has seen before.
 *
 * Context: Interrupts off, NMI included.
 * Return: false, with nothing changed, if it takes oprof_sample_take().
 */
static __always_inline bool oprof_sample_try_plain(const struct oprof_inlet *inlet, bool nmi,
						   struct pt_regs *regs, u64 weight)
{
	unsigned long pc = instruction_pointer(regs);
	const struct oprof_range *range;
	const struct oprof_space *space;
	struct oprof_context *context;
	enum oprof_ruling ruling;
	bool user = user_mode(regs);
	struct oprof_batch *batch;
	union oprof_key key;
	u64 frame;

	if (unlikely(!inlet->plain[user]))
		return false;
	context = nmi ? &inlet->sampler->nmi : &inlet->sampler->irq;
	batch = context->batch;

	if (inlet->filtered) {
		ruling = oprof_filter_recall(&inlet->sampler->sampling.filter, &batch->verdicts);
		if (unlikely(ruling == OPROF_UNDECIDED))
			return false;
		if (ruling == OPROF_REJECTED) {
			oprof_batch_drop(batch, OPROF_STAT_FILTERED);
			return true;
		}
	}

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

	oprof_sample_start_key(&key, inlet, user);
	if (unlikely(!__oprof_table_add(&batch->table, &key, &frame, 1, 1, weight,
					OPROF_TABLE_START)))
		return false;
	batch->stats[OPROF_STAT_RECEIVED]++;
	batch->stats[OPROF_STAT_PATH_CACHED] += user;
	return true;
}

#endif /* _OPROF_SAMPLE_SAMPLE_H */
