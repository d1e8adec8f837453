/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From a user address to a frame. This must happen while the sample is taken:
 * a moment later the process may be gone, or have other code there. In order:
 *
 * 1. A cache of ranges, valid until anything write-locks the address space.
 * 2. The VMA: without a lock where the kernel allows that, else with a trylock.
 * 3. If the VMAs are being changed, the page table, as a page knows its file.
 *
 * What cannot be done from NMI fails with -EAGAIN, for a second try from an
 * irq_work. Nothing is ever guessed.
 */
#ifndef _OPROF_SAMPLE_MAPPING_H
#define _OPROF_SAMPLE_MAPPING_H

#include <linux/oprof.h>

#include "base/compat.h"
#include "base/stats.h"
#include "sample/unwind/step.h"

#define OPROF_SPACES		16
#define OPROF_SPACE_RANGES	8

struct oprof_images;

/* One thread running one program. An mm's address alone is soon reused. */
struct oprof_task_id {
	struct mm_struct *mm;
	u64 start_time;
	u64 exec_id;
	pid_t pid;
};

/* What is known of a thread's mappings, as of the mm's sequence number @seq. */
struct oprof_space {
	struct oprof_task_id task;
	unsigned int seq;
	unsigned int filled;
	struct oprof_range ranges[OPROF_SPACE_RANGES];
};

/**
 * struct oprof_lookup - the lookups for one sample
 * @task: whose it is: the current one, or a sleeper whose memory that has borrowed
 * @space: its slot in the cache
 * @images: the session's
 * @stats: where to count
 * @may_lock: not in NMI, nor under a scheduler lock
 * @locked: the mmap lock is held
 */
struct oprof_lookup {
	struct task_struct *task;
	struct oprof_space *space;
	struct oprof_images *images;
	u32 *stats;
	bool may_lock;
	bool locked;
};

/* All that follows runs with interrupts off, NMI included, and needs current->mm. */

static __always_inline struct oprof_task_id oprof_current_id(void)
{
	return (struct oprof_task_id) {
		.mm = current->mm,
		.start_time = current->start_time,
		.exec_id = current->self_exec_id,
		.pid = current->pid,
	};
}

static __always_inline bool oprof_is_current(const struct oprof_task_id *task)
{
	const struct task_struct *me = current;

	return task->mm == me->mm && task->start_time == me->start_time &&
	       task->exec_id == me->self_exec_id && task->pid == me->pid;
}

static __always_inline struct oprof_space *oprof_current_space(struct oprof_space *spaces)
{
	return &spaces[(unsigned int)current->pid % OPROF_SPACES];
}

static __always_inline bool oprof_space_is_valid(const struct oprof_space *space)
{
	return OPROF_LOCKLESS_VMAS && oprof_is_current(&space->task) &&
	       space->seq == oprof_mm_seq(space->task.mm);
}

/* Safe against an NMI that is using @space: no task has pid -1. */
static inline void oprof_space_invalidate(struct oprof_space *space)
{
	WRITE_ONCE(space->task.pid, -1);
}

static __always_inline const struct oprof_range *
oprof_space_find(const struct oprof_space *space, unsigned long address)
{
	const struct oprof_range *range = space->ranges;

	do {
		if (address - range->start < range->size)
			return range;
	} while (range->size && ++range < space->ranges + OPROF_SPACE_RANGES);
	return NULL;
}

void oprof_space_renew(struct oprof_space *space);
const struct oprof_range *oprof_lookup_uncached(struct oprof_lookup *lookup,
						unsigned long address);
int oprof_lookup_extent(struct oprof_lookup *lookup, unsigned long address,
			struct oprof_range *range);
int oprof_lookup_stack_top(struct oprof_lookup *lookup, unsigned long sp,
			   unsigned long *top);

/* @spaces and @stats are those of the context that we are in. */
static __always_inline void oprof_lookup_begin(struct oprof_lookup *lookup,
					       struct task_struct *task,
					       struct oprof_images *images,
					       struct oprof_space *spaces, u32 *stats,
					       bool may_lock)
{
	lookup->task = task;
	lookup->space = oprof_current_space(spaces);
	lookup->images = images;
	lookup->stats = stats;
	lookup->may_lock = may_lock;
	lookup->locked = false;
	rcu_read_lock();
	if (!oprof_space_is_valid(lookup->space))
		oprof_space_renew(lookup->space);
}

static __always_inline void oprof_lookup_end(struct oprof_lookup *lookup)
{
	if (!OPROF_LOCKLESS_VMAS && lookup->locked)
		mmap_read_unlock(current->mm);
	rcu_read_unlock();
}

/* Find the code around @address. The result is as from oprof_lookup_uncached(). */
static __always_inline const struct oprof_range *
oprof_lookup_range(struct oprof_lookup *lookup, unsigned long address)
{
	const struct oprof_range *range = oprof_space_find(lookup->space, address);

	if (unlikely(!range))
		return oprof_lookup_uncached(lookup, address);
	lookup->stats[OPROF_STAT_PATH_CACHED]++;
	return range;
}

#endif /* _OPROF_SAMPLE_MAPPING_H */
