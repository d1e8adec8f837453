/* SPDX-License-Identifier: GPL-2.0 */
/* The store's table: adding to it, folding what does not fit, and taking rows out. */
#ifndef _OPROF_STORE_ROWS_H
#define _OPROF_STORE_ROWS_H

#include "store/store.h"

int oprof_rows_resize(struct oprof_store *store, size_t limit);
u64 oprof_rows_discard(struct oprof_store *store);
void oprof_rows_destroy(struct oprof_store *store);
size_t oprof_rows_emit(struct oprof_store *store, void *to, size_t wanted);
void oprof_rows_add_when_full(struct oprof_store *store, const union oprof_key *key,
			      const u64 *frames, u64 samples, u64 weight, u64 *stats);

/* The reader takes rows from the start of the table. These see only the rest. */
static inline struct oprof_row *oprof_rows_first(const struct oprof_store *store)
{
	return oprof_table_row(&store->table, store->unread);
}

static inline u32 oprof_rows_used(const struct oprof_store *store)
{
	return store->table.used - store->unread;
}

/* The rows before this offset take no more samples. */
static __always_inline u32 oprof_rows_open(const struct oprof_store *store)
{
	return store->unread + store->epochs.rows_size;
}

/* Make a sample from a CPU fit for the store. @stats, here and below, are that CPU's. */
static __always_inline void oprof_name_sample(struct oprof_names *names,
					      struct oprof_sample_key *key, u64 *frames,
					      u64 samples, u64 *stats)
{
	bool known = frames[0] != OPROF_FRAME_UNKNOWN;
	u64 *frame = frames, *end = frames + oprof_key_depth(key);

	key->comm[OPROF_COMM_SIZE - 1] = '\0';
	do {
		*frame = oprof_name_frame(names, *frame);
	} while (++frame < end);
	if (unlikely(frames[0] == OPROF_FRAME_UNKNOWN) && known)
		stats[OPROF_STAT_UNRESOLVED_BUSY] += samples;
	if (unlikely(names->symbols.ran_out)) {
		names->symbols.ran_out = false;
		stats[OPROF_STAT_UNRESOLVED_SYMBOLS_FULL] += samples;
	}
}

static __always_inline void oprof_count_stored(struct oprof_store *store,
					       const struct oprof_sample_key *key, s64 samples,
					       s64 weight, u64 *stats)
{
	struct oprof_event *event = store->events.by_id[key->event];

	event->samples += samples;
	event->weight += weight;
	stats[OPROF_STAT_STORED] += samples;
}

/* Return false, with nothing changed, if the table is full. */
static __always_inline bool oprof_rows_try_add(struct oprof_store *store,
					       const union oprof_key *key, const u64 *frames,
					       u64 samples, u64 weight, u64 *stats)
{
	if (unlikely(!__oprof_table_add(&store->table, key, frames, oprof_key_depth(&key->field),
					samples, weight, oprof_rows_open(store))))
		return false;
	if (unlikely(key->field.flags & OPROF_SAMPLE_TRUNCATED))
		stats[OPROF_STAT_TRUNCATED] += samples;
	oprof_count_stored(store, &key->field, samples, weight, stats);
	return true;
}

static __always_inline void oprof_rows_add(struct oprof_store *store, const union oprof_key *key,
					   const u64 *frames, u64 samples, u64 weight, u64 *stats)
{
	if (!oprof_rows_try_add(store, key, frames, samples, weight, stats))
		oprof_rows_add_when_full(store, key, frames, samples, weight, stats);
}

#endif /* _OPROF_STORE_ROWS_H */
