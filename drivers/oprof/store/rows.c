// SPDX-License-Identifier: GPL-2.0
#include <linux/sizes.h>

#include "store/rows.h"

/* Beyond buffer_size, for the rows that samples are folded into. */
#define FOLD_RESERVE	(OPROF_IMAGES_MAX * OPROF_ROW_SIZE(1))

/* A row becomes a record by having its first word overwritten. */
static_assert(sizeof(struct oprof_row) == sizeof(struct oprof_samples_record));
static_assert(offsetof(struct oprof_row, size) == offsetof(struct oprof_record, size));
static_assert(offsetof(struct oprof_row, key) == offsetof(struct oprof_samples_record, key));

static void drop_taken_rows(struct oprof_store *store)
{
	oprof_table_drop_before(&store->table, store->unread);
	store->unread = OPROF_TABLE_START;
}

int oprof_rows_resize(struct oprof_store *store, size_t limit)
{
	struct oprof_table table;
	struct oprof_row *row;
	size_t size;

	limit = max_t(size_t, limit, SZ_2K);
	size = max_t(size_t, limit + FOLD_RESERVE, OPROF_TABLE_START + oprof_rows_used(store));
	if (size != store->table.size) {
		if (oprof_table_init(&table, size, NUMA_NO_NODE))
			return -ENOMEM;
		for (row = oprof_rows_first(store); row; row = oprof_table_next(&store->table, row))
			oprof_table_add(&table, &row->key, row->frames, row->samples, row->weight,
					OPROF_TABLE_START);
		oprof_table_destroy(&store->table);
		store->table = table;
		oprof_epochs_reopen(&store->epochs);
		store->unread = OPROF_TABLE_START;
	}
	store->table.limit = limit;
	return 0;
}

/* Return how many samples were in them. */
u64 oprof_rows_discard(struct oprof_store *store)
{
	struct oprof_row *row;
	u64 samples = 0;

	if (!store->table.rows)
		return 0;
	for (row = oprof_rows_first(store); row; row = oprof_table_next(&store->table, row))
		samples += row->samples;
	oprof_table_clear(&store->table);
	memset(&store->epochs, 0, sizeof(store->epochs));
	store->unread = OPROF_TABLE_START;
	return samples;
}

void oprof_rows_destroy(struct oprof_store *store)
{
	oprof_table_destroy(&store->table);
	store->unread = 0;
}

static bool fold(struct oprof_store *store, const union oprof_key *key, u64 leaf, u64 samples,
		 u64 weight)
{
	const union oprof_key folded = {
		.field = {
			.comm = "[folded]",
			.event = key->field.event,
			.flags = OPROF_SAMPLE_FOLDED | (key->field.flags & OPROF_SAMPLE_IDLE),
			.depth = 1,
		},
	};
	u64 frame = oprof_frame(OPROF_FRAME_IMAGE(leaf), 0);
	u32 limit = store->table.limit;
	bool added;

	store->table.limit = store->table.size;
	added = oprof_table_add(&store->table, &folded, &frame, samples, weight,
				oprof_rows_open(store));
	store->table.limit = limit;
	return added;
}

/* Make room, or else fold the samples, or else count them as lost. */
void oprof_rows_add_when_full(struct oprof_store *store, const union oprof_key *key,
			      const u64 *frames, u64 samples, u64 weight, u64 *stats)
{
	if (store->unread != OPROF_TABLE_START) {
		drop_taken_rows(store);
		if (oprof_rows_try_add(store, key, frames, samples, weight, stats))
			return;
	}

	if (fold(store, key, frames[0], samples, weight)) {
		stats[OPROF_STAT_FOLDED] += samples;
		oprof_count_stored(store, &key->field, samples, weight, stats);
	} else {
		stats[OPROF_STAT_LOST_STORE_FULL] += samples;
	}
}

/* A samples record has the innermost frames, and one that goes before it has the rest. */
static size_t emit_deep_row(const struct oprof_row *row, void *to)
{
	unsigned int count = oprof_row_depth(row) - OPROF_DEPTH_MAX;
	struct oprof_callers_record *callers = to;
	struct oprof_samples_record *samples = to + struct_size(callers, frames, count);

	*callers = (struct oprof_callers_record) {
		.record = { OPROF_RECORD_CALLERS, (void *)samples - to },
		.flags = row->key.field.flags & OPROF_SAMPLE_TRUNCATED,
		.count = count,
	};
	memcpy(callers->frames, row->frames + OPROF_DEPTH_MAX, count * sizeof(u64));

	*samples = (struct oprof_samples_record) {
		.record = { OPROF_RECORD_SAMPLES, OPROF_ROW_SIZE(OPROF_DEPTH_MAX) },
		.samples = row->samples,
		.weight = row->weight,
		.key = row->key.field,
	};
	oprof_key_set_depth(&samples->key, OPROF_DEPTH_MAX);
	samples->key.flags |= OPROF_SAMPLE_TRUNCATED;
	memcpy(samples->frames, row->frames, OPROF_DEPTH_MAX * sizeof(u64));
	return callers->record.size + samples->record.size;
}

/* Take the next row if it is deep; or else those up to one that is, or to @wanted bytes. */
static size_t emit_some(struct oprof_store *store, void *to, size_t wanted)
{
	void *start = oprof_rows_first(store), *end = start;
	void *enough = start + wanted;
	struct oprof_record *record = start;

	if (record->size > OPROF_ROW_SIZE(OPROF_DEPTH_MAX)) {
		store->unread += record->size;
		return emit_deep_row(start, to);
	}
	/* This spoils their links, which no search follows from a row that is taken. */
	do {
		record->type = OPROF_RECORD_SAMPLES;
		end += record->size;
		record = end;
	} while (end < enough && record->size <= OPROF_ROW_SIZE(OPROF_DEPTH_MAX));
	memcpy(to, start, end - start);
	store->unread += end - start;
	return end - start;
}

/* Take whole rows of the oldest epoch, until they come to @wanted bytes. */
size_t oprof_rows_emit(struct oprof_store *store, void *to, size_t wanted)
{
	struct oprof_epochs *epochs = &store->epochs;
	struct oprof_epoch *epoch = epochs->count ? &epochs->ended[epochs->first] : NULL;
	u32 start = store->unread;
	u32 end = start + (epoch ? epoch->rows_size : oprof_rows_used(store));
	size_t taken = 0;

	while (taken < wanted && store->unread < end)
		taken += emit_some(store, to + taken,
				   min_t(size_t, wanted - taken, end - store->unread));
	if (epoch) {
		epoch->rows_size -= store->unread - start;
		epochs->rows_size -= store->unread - start;
	}
	if (taken && !oprof_rows_used(store))
		drop_taken_rows(store);
	return taken;
}
