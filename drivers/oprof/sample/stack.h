/* SPDX-License-Identifier: GPL-2.0 */
/* Where a sample's stack goes on, and why it ends early. All of it can run in NMI. */
#ifndef _OPROF_SAMPLE_STACK_H
#define _OPROF_SAMPLE_STACK_H

#include <linux/sched/task_stack.h>

#include "sample/frame.h"
#include "sample/sampler.h"

/* Where @task entered the kernel, if its memory is still that program's. */
static inline struct pt_regs *oprof_entry_regs(struct task_struct *task)
{
	struct pt_regs *regs = task_pt_regs(task);

	if (!task->mm || task->flags & OPROF_PF_NO_USER_MODE || task->in_execve)
		return NULL;
	return user_mode(regs) ? regs : NULL;
}

static __always_inline void oprof_mark_cut(struct oprof_batch *batch, struct oprof_sample *sample,
					   enum oprof_stat cause)
{
	sample->key.field.flags |= OPROF_SAMPLE_TRUNCATED;
	batch->stats[cause]++;
}

static __always_inline void oprof_mark_walk_cut(struct oprof_batch *batch,
						struct oprof_sample *sample,
						enum oprof_walk_end end)
{
	static const u8 causes[] = {
		[OPROF_WALK_TOO_DEEP]	= OPROF_STAT_CUT_DEPTH,
		[OPROF_WALK_NO_TABLE]	= OPROF_STAT_CUT_NO_TABLE,
		[OPROF_WALK_NO_RULE]	= OPROF_STAT_CUT_NO_RULE,
		[OPROF_WALK_BAD_STACK]	= OPROF_STAT_CUT_STACK,
	};

	oprof_mark_cut(batch, sample, causes[end]);
}

/* End @sample with a user frame that has no name, and count the @cause. */
static inline void oprof_add_unknown(const struct oprof_sampler *sampler, struct oprof_batch *batch,
				     struct oprof_sample *sample, enum oprof_stat cause)
{
	struct oprof_sample_key *key = &sample->key.field;

	if (!key->depth)
		batch->stats[cause]++;
	sample->frames[key->depth++] = OPROF_FRAME_UNKNOWN;
	if (sampler->sampling.backtrace_depth)
		oprof_mark_cut(batch, sample, OPROF_STAT_CUT_STACK);
}

/* The cause that an error of oprof_lookup_range() stands for. */
static inline enum oprof_stat oprof_lookup_failure(int err)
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

#endif /* _OPROF_SAMPLE_STACK_H */
