// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "store/rows.h"
#include "store/stop.h"

/* Beyond the waiters, this many times the store's size may go to stops and debts. */
#define STORES_MAX	4

struct debt {
	struct list_head link;
	u64 frame;
	u64 samples;
	u64 weight;
	unsigned int cpu;
	bool is_overdue;
};

static size_t sets_size(const struct oprof_waiters *waiters)
{
	return sizeof(*waiters->sets) << waiters->bits;
}

struct oprof_waits *oprof_waits_create(const struct oprof_sampling *sampling)
{
	struct oprof_waits *waits = kvzalloc(sizeof(*waits), GFP_KERNEL);
	struct oprof_waiter_set *set;
	struct oprof_waiters *waiters;

	if (!waits)
		return NULL;
	INIT_LIST_HEAD(&waits->debts);
	waiters = &waits->waiters;
	waiters->sampling = sampling;
	waiters->event = -1;
	/* With cpu_buffer_size waiters, the sets are half full. */
	waiters->bits = order_base_2(max(2 * sampling->cpu_buffer_size / OPROF_WAITERS_PER_SET,
					 2U));
	waiters->sets = kvzalloc(sets_size(waiters), GFP_KERNEL | __GFP_NOWARN);
	waiters->samplers = kcalloc(nr_cpu_ids, sizeof(*waiters->samplers), GFP_KERNEL);
	if (!waiters->sets || !waiters->samplers) {
		oprof_waits_destroy(waits);
		return NULL;
	}
	for (set = waiters->sets; set < oprof_waiter_sets_end(waiters); set++)
		raw_spin_lock_init(&set->lock);
	waits->memory = sizeof(*waits) + sets_size(waiters);
	return waits;
}

void oprof_waits_destroy(struct oprof_waits *waits)
{
	struct debt *debt, *next_debt;
	struct hlist_node *next;
	struct oprof_stop *stop;
	unsigned int bucket;

	hash_for_each_safe(waits->stops, bucket, next, stop, link)
		kfree(stop);
	list_for_each_entry_safe(debt, next_debt, &waits->debts, link)
		kfree(debt);
	kvfree(waits->waiters.sets);
	kfree(waits->waiters.samplers);
	kvfree(waits);
}

static void *allocate(struct oprof_store *store, size_t size)
{
	struct oprof_waits *waits = store->waits;
	void *memory = NULL;

	if ((waits->memory - sets_size(&waits->waiters)) / STORES_MAX < store->table.size)
		memory = kmalloc(size, GFP_KERNEL | __GFP_NOWARN);
	waits->memory += memory ? size : 0;
	return memory;
}

struct oprof_stop *oprof_stop_find(struct oprof_waits *waits, u64 ticket)
{
	struct oprof_stop *stop;

	hash_for_each_possible(waits->stops, stop, link, ticket)
		if (stop->ticket == ticket)
			return stop;
	return NULL;
}

/* Without static calls, a tracepoint reaches its probes through one more function. */
static void drop_tracing_frame(struct oprof_names *names, struct oprof_row *row)
{
	unsigned int depth = oprof_row_depth(row);
	const char *name;

	if (depth < 2 || !oprof_frame_in_kernel(names, row->frames[1]))
		return;
	name = oprof_symbol_name(&names->symbols, row->frames[1]);
	if (!name || !strstarts(name, "__traceiter_"))
		return;
	memmove(&row->frames[1], &row->frames[2], (depth - 2) * sizeof(*row->frames));
	oprof_key_set_depth(&row->key.field, depth - 1);
}

static void add_stop(struct oprof_store *store, unsigned int cpu, u64 ticket,
		     struct oprof_row *row)
{
	struct oprof_stop *stop;

	oprof_name_sample(store->names, &row->key.field, row->frames, row->samples,
			  store->feeds[cpu].stats);
	drop_tracing_frame(store->names, row);
	stop = allocate(store, struct_size(stop, frames, oprof_row_depth(row)));
	if (!stop)
		return;
	stop->ticket = ticket;
	stop->round = store->waits->round;
	stop->cpu = cpu;
	stop->key = row->key;
	memcpy(stop->frames, row->frames, oprof_row_depth(row) * sizeof(*row->frames));
	hash_add(store->waits->stops, &stop->link, ticket);
}

/* A wait's samples are counted here, so that a reset sees all of one or nothing. */
void oprof_stop_charge(struct oprof_store *store, struct oprof_stop *stop,
		       enum oprof_wait_state state, u64 samples, u64 weight)
{
	u64 *stats = store->feeds[stop->cpu].stats;

	stop->frames[0] = oprof_frame(OPROF_ID_BLOCKED + state, 0);
	stats[OPROF_STAT_RECEIVED] += samples;
	store->events.by_id[stop->key.field.event]->tally.events += weight;
	oprof_rows_add(store, &stop->key, stop->frames, samples, weight, stats);
}

static bool pay(struct oprof_store *store, const struct debt *debt)
{
	struct oprof_stop *stop = oprof_stop_find(store->waits, debt->frame & ~1ULL);

	if (stop)
		oprof_stop_charge(store, stop, debt->frame & 1, debt->samples, debt->weight);
	return stop;
}

static void write_off(struct oprof_store *store, const struct debt *debt)
{
	store->feeds[debt->cpu].stats[OPROF_STAT_RECEIVED] += debt->samples;
	store->feeds[debt->cpu].stats[OPROF_STAT_LOST_STORE_FULL] += debt->samples;
}

/* Take in a @row of off-cpu from @cpu's @batch: a stack, or time for one. */
void oprof_stops_merge_row(struct oprof_store *store, unsigned int cpu,
			   const struct oprof_batch *batch, struct oprof_row *row)
{
	const struct debt owed = {
		.frame = row->frames[0], .samples = row->samples, .weight = row->weight, .cpu = cpu,
	};
	struct debt *debt;

	if (!(row->key.field.flags & OPROF_ROW_OF_TICKET)) {
		add_stop(store, cpu, oprof_ticket(batch, row), row);
		return;
	}
	if (pay(store, &owed))
		return;
	debt = allocate(store, sizeof(*debt));
	if (!debt) {
		write_off(store, &owed);
		return;
	}
	*debt = owed;
	list_add_tail(&debt->link, &store->waits->debts);
}

/*
 * All CPUs have been merged. A stack may have gone to one that had been merged already,
 * but the next time it is here, or else there was no room for it.
 */
void oprof_stops_pay_debts(struct oprof_store *store)
{
	struct debt *debt, *next;

	list_for_each_entry_safe(debt, next, &store->waits->debts, link) {
		if (!pay(store, debt)) {
			if (!debt->is_overdue) {
				debt->is_overdue = true;
				continue;
			}
			write_off(store, debt);
		}
		list_del(&debt->link);
		store->waits->memory -= sizeof(*debt);
		kfree(debt);
	}
}

/* A wait that was missed by this round can have ended after its CPU was merged. */
void oprof_stops_end_round(struct oprof_waits *waits)
{
	struct hlist_node *next;
	struct oprof_stop *stop;
	unsigned int bucket;

	hash_for_each_safe(waits->stops, bucket, next, stop, link) {
		if (waits->round - stop->round < 2)
			continue;
		hash_del(&stop->link);
		waits->memory -= struct_size(stop, frames, oprof_key_depth(&stop->key.field));
		kfree(stop);
	}
	waits->round++;
}

void oprof_stops_mark_names(struct oprof_store *store)
{
	struct oprof_stop *stop;
	unsigned int bucket;

	hash_for_each(store->waits->stops, bucket, stop, link)
		oprof_names_mark(store->names, stop->frames, oprof_key_depth(&stop->key.field));
}
