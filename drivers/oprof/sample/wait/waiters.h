/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The tasks that are off their CPUs, and since when.
 *
 * A wait's stack is known when it begins, and its length when it ends, maybe on another
 * CPU and many flushes later. So the stack goes into a batch at once, with no weight,
 * and the waiter keeps a ticket that says where. The time follows in rows that have
 * the ticket for their one frame, and the store puts the two together.
 *
 * A waiter goes when its task next runs. So while a set is locked, the tasks in it
 * cannot run or exit.
 */
#ifndef _OPROF_SAMPLE_WAIT_WAITERS_H
#define _OPROF_SAMPLE_WAIT_WAITERS_H

#include <linux/hash.h>
#include <linux/spinlock.h>

#include "sample/sampler.h"

#define OPROF_WAITERS_PER_SET	8

/* No sample in a batch is folded, so there that flag marks a row of tickets. */
#define OPROF_ROW_OF_TICKET	OPROF_SAMPLE_FOLDED
/* In such a row, the lowest bit of the ticket is the state. */
enum oprof_wait_state { OPROF_BLOCKED, OPROF_RUNNABLE, OPROF_NR_WAIT_STATES };

/**
 * struct oprof_waiter - a task that is off its CPU; times are of CLOCK_MONOTONIC
 * @task: or NULL if the wait has @ended
 * @ticket: of its stack; 0 if that has yet to be taken
 * @since: the time before this has been accounted for
 * @woken: when it became runnable, or %U64_MAX
 * @ended: when it ran, on a CPU that could not take the time; or %U64_MAX
 * @matches: &oprof_images.matches when its stack was taken
 * @lacks_table: a later walk may get further
 */
struct oprof_waiter {
	struct task_struct *task;
	u64 ticket;
	u64 since;
	u64 woken;
	u64 ended;
	u32 matches;
	bool lacks_table;
};

struct oprof_waiter_set {
	raw_spinlock_t lock;
	unsigned long used;	/* a bit for each; may be tested without the lock */
	struct oprof_waiter of[OPROF_WAITERS_PER_SET];
};

/**
 * struct oprof_waiters - those of one run
 * @sampling: its settings
 * @event: the id of off-cpu, once a source has been armed; else -1
 * @wanted: by user_mode(), whether to take the frames of that mode
 * @bits: there are two to the power of this many sets
 * @sets: chosen by the task's address, which unlike its pid never changes
 * @samplers: by CPU, while its source is armed
 */
struct oprof_waiters {
	const struct oprof_sampling *sampling;
	int event;
	bool wanted[2];
	unsigned int bits;
	struct oprof_waiter_set *sets;
	struct oprof_sampler **samplers;
};

static inline struct oprof_waiter_set *oprof_waiter_sets_end(const struct oprof_waiters *waiters)
{
	return waiters->sets + BIT(waiters->bits);
}

static __always_inline struct oprof_waiter_set *
oprof_waiter_set(const struct oprof_waiters *waiters, const struct task_struct *task)
{
	return &waiters->sets[hash_ptr(task, waiters->bits)];
}

/* Without the lock, the result only says whether to look again with it. */
static __always_inline struct oprof_waiter *oprof_waiter_find(struct oprof_waiter_set *set,
							      const struct task_struct *task)
{
	unsigned long used;

	for (used = READ_ONCE(set->used); used; used &= used - 1)
		if (READ_ONCE(set->of[__ffs(used)].task) == task)
			return &set->of[__ffs(used)];
	return NULL;
}

/* These three need the set's lock. This one returns NULL if the set is full. */
static inline struct oprof_waiter *oprof_waiter_add(struct oprof_waiter_set *set,
						    const struct oprof_waiter *waiter)
{
	unsigned long slot = ffz(set->used);

	if (slot == OPROF_WAITERS_PER_SET)
		return NULL;
	set->of[slot] = *waiter;
	WRITE_ONCE(set->used, set->used | BIT(slot));
	return &set->of[slot];
}

static inline void oprof_waiter_remove(struct oprof_waiter_set *set, struct oprof_waiter *waiter)
{
	WRITE_ONCE(waiter->task, NULL);
	WRITE_ONCE(set->used, set->used & ~BIT(waiter - set->of));
}

/* Where the time in @state ends, of that from @waiter's since to @now. */
static inline u64 oprof_waiter_until(const struct oprof_waiter *waiter,
				     enum oprof_wait_state state, u64 now)
{
	now = min(now, waiter->ended);
	return max(waiter->since, state == OPROF_BLOCKED ? min(now, waiter->woken) : now);
}

/* A row's offset is a multiple of 8, and less than 2^28. */
static inline u64 oprof_ticket(const struct oprof_batch *batch, const struct oprof_row *row)
{
	return batch->serial << 26 | ((void *)row - batch->table.rows) >> 2;
}

/* Kernel threads with no work, and CPUs with none, are not waiting for anything. */
static __always_inline bool oprof_wait_is_wanted(const struct oprof_waiters *waiters,
						 const struct task_struct *task)
{
	unsigned int state = READ_ONCE(task->__state);

	if (likely(!(task->flags & PF_KTHREAD)))
		return state != TASK_DEAD;
	return waiters->wanted[false] && task->pid &&
	       !(state & (TASK_NOLOAD | TASK_PARKED | TASK_DEAD));
}

#endif /* _OPROF_SAMPLE_WAIT_WAITERS_H */
