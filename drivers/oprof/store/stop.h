/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A stop is the stack of a wait, with its frames named. It is kept under its ticket for
 * as long as time can come for it. See sample/wait/waiters.h.
 *
 * All of it needs the store's lock.
 */
#ifndef _OPROF_STORE_STOP_H
#define _OPROF_STORE_STOP_H

#include <linux/hashtable.h>

#include "sample/wait/waiters.h"
#include "store/store.h"

struct oprof_stop {
	struct hlist_node link;
	u64 ticket;
	unsigned int round;	/* the last in which it was needed */
	unsigned int cpu;	/* whose statistics it counts in */
	union oprof_key key;
	u64 frames[];
};

/**
 * struct oprof_waits - what the store has of a run's time off the CPU
 * @waiters: shared with the scheduler's probes
 * @is_watched: those are there, so the waiters' tasks exist
 * @merged_from: when the latest merge of all CPUs began
 * @round: how often the waiters have been gone through
 * @memory: the bytes in all of this
 * @debts: time that came before its stack
 * @stops: by ticket
 */
struct oprof_waits {
	struct oprof_waiters waiters;
	bool is_watched;
	u64 merged_from;
	unsigned int round;
	size_t memory;
	struct list_head debts;
	DECLARE_HASHTABLE(stops, 10);
};

static inline bool oprof_row_is_wait(const struct oprof_store *store, const struct oprof_row *row)
{
	return IS_ENABLED(CONFIG_OPROF_OFF_CPU) && store->waits &&
	       row->key.field.event == store->waits->waiters.event;
}

struct oprof_waits *oprof_waits_create(const struct oprof_sampling *sampling);
void oprof_waits_destroy(struct oprof_waits *waits);

void oprof_stops_merge_row(struct oprof_store *store, unsigned int cpu,
			   const struct oprof_batch *batch, struct oprof_row *row);
void oprof_stops_pay_debts(struct oprof_store *store);
struct oprof_stop *oprof_stop_find(struct oprof_waits *waits, u64 ticket);
void oprof_stop_charge(struct oprof_store *store, struct oprof_stop *stop,
		       enum oprof_wait_state state, u64 samples, u64 weight);
void oprof_stops_end_round(struct oprof_waits *waits);
void oprof_stops_mark_names(struct oprof_store *store);

#endif /* _OPROF_STORE_STOP_H */
