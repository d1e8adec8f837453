// SPDX-License-Identifier: GPL-2.0
#include <linux/bitmap.h>
#include <linux/sizes.h>

#include "buffer.h"
#include "event.h"
#include "image.h"
#include "label.h"
#include "sampler.h"
#include "settings.h"
#include "snapshot.h"
#include "store.h"
#include "symbol.h"

/* Beyond buffer_size, for the rows that samples are folded into. */
#define FOLD_RESERVE	(OPROF_IMAGES_MAX * OPROF_ROW_SIZE(1))

/* A row becomes a record by having its first word overwritten. */
static_assert(sizeof(struct oprof_row) == sizeof(struct oprof_samples_record));
static_assert(offsetof(struct oprof_row, size) == offsetof(struct oprof_record, size));
static_assert(offsetof(struct oprof_row, key) == offsetof(struct oprof_samples_record, key));

/* store.h says what it guards. */
DEFINE_MUTEX(oprof_store_lock);
struct oprof_table oprof_store;

/* The rows before this offset have been taken by the reader. */
static u32 unread;
/* Wake the reader when this much is used. */
static u32 wake_level;
static unsigned int pins;

struct oprof_row *oprof_store_first(void)
{
	return oprof_table_row(&oprof_store, unread);
}

u32 oprof_store_used(void)
{
	return oprof_store.used - unread;
}

static void drop_taken_rows(void)
{
	oprof_table_drop_before(&oprof_store, unread);
	unread = OPROF_TABLE_START;
}

/* Size the store for a run. It keeps what it holds, even if that is more. */
int oprof_store_prepare(void)
{
	size_t limit = max_t(size_t, oprof_settings.buffer_size * sizeof(long), SZ_2K);
	size_t watershed = oprof_settings.buffer_watershed * sizeof(long);
	struct oprof_table table;
	struct oprof_row *row;
	size_t size;

	if (oprof_images_create())
		return -ENOMEM;
	oprof_rings_destroy();

	size = max_t(size_t, limit + FOLD_RESERVE,
		     OPROF_TABLE_START + oprof_store_used());
	if (size != oprof_store.size) {
		if (oprof_table_init(&table, size, NUMA_NO_NODE))
			return -ENOMEM;
		for (row = oprof_store_first(); row; row = oprof_table_next(&oprof_store, row))
			oprof_table_add(&table, &row->key, row->frames, row->samples, row->weight,
					OPROF_TABLE_START);
		oprof_table_destroy(&oprof_store);
		oprof_store = table;
		unread = OPROF_TABLE_START;
	}
	oprof_store.limit = limit;
	wake_level = limit - min(watershed, limit / 2);
	return 0;
}

/* Turn a frame from a sampler into one for the store. */
u64 oprof_store_name_frame(u64 frame)
{
	unsigned int id = OPROF_FRAME_IMAGE(frame);

	if (id == OPROF_ID_ADDRESS)
		return oprof_symbol_frame((unsigned long)frame);
	id = oprof_images[id].canonical;
	return id ? oprof_frame(id, OPROF_FRAME_OFFSET(frame)) : OPROF_FRAME_UNKNOWN;
}

static void name_sample(struct oprof_sample_key *key, u64 *frames, u64 samples, u64 *stats)
{
	bool known = frames[0] != OPROF_FRAME_UNKNOWN;
	unsigned int i;

	key->comm[OPROF_COMM_SIZE - 1] = '\0';
	for (i = 0; i < key->depth; i++)
		frames[i] = oprof_store_name_frame(frames[i]);
	if (unlikely(known && frames[0] == OPROF_FRAME_UNKNOWN))
		stats[OPROF_STAT_UNRESOLVED_BUSY] += samples;
}

static __always_inline void count_stored(const struct oprof_sample_key *key, s64 samples,
					 s64 weight, u64 *stats)
{
	struct oprof_event *event = oprof_events[key->event];

	event->samples += samples;
	event->weight += weight;
	stats[OPROF_STAT_STORED] += samples;
}

static bool fold(const union oprof_key *key, u64 leaf, u64 samples, u64 weight)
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
	u32 limit = oprof_store.limit;
	bool added;

	oprof_store.limit = oprof_store.size;
	added = oprof_table_add(&oprof_store, &folded, &frame, samples, weight, unread);
	oprof_store.limit = limit;
	return added;
}

static void add(const union oprof_key *key, const u64 *frames, u64 samples, u64 weight,
		u64 *stats)
{
	bool added = oprof_table_add(&oprof_store, key, frames, samples, weight, unread);

	if (unlikely(!added) && unread != OPROF_TABLE_START) {
		drop_taken_rows();
		added = oprof_table_add(&oprof_store, key, frames, samples, weight, unread);
	}

	if (likely(added)) {
		if (key->field.flags & OPROF_SAMPLE_TRUNCATED)
			stats[OPROF_STAT_TRUNCATED] += samples;
	} else if (fold(key, frames[0], samples, weight)) {
		stats[OPROF_STAT_FOLDED] += samples;
	} else {
		stats[OPROF_STAT_LOST_STORE_FULL] += samples;
		return;
	}
	count_stored(&key->field, samples, weight, stats);
}

void oprof_store_count_snapshot(struct oprof_snapshot_record *snapshot)
{
	u64 *stats = oprof_stats_of(snapshot->key.cpu);

	name_sample(&snapshot->key, snapshot->frames, 1, stats);
	stats[OPROF_STAT_RECEIVED]++;
	count_stored(&snapshot->key, 1, snapshot->weight, stats);
}

/* No reader will take @snapshot, which has been counted. Keep the frames it has. */
void oprof_store_keep_snapshot(const struct oprof_snapshot_record *snapshot)
{
	u64 *stats = oprof_stats_of(snapshot->key.cpu);
	union oprof_key key = { .field = snapshot->key };

	key.field.flags |= OPROF_SAMPLE_TRUNCATED;
	if (!(key.field.flags & OPROF_SAMPLE_CPU))
		key.field.cpu = 0;
	count_stored(&key.field, -1, -snapshot->weight, stats);
	add(&key, snapshot->frames, 1, snapshot->weight, stats);
}

/*
 * A wide profile has a row for nearly every sample, so the usual row gets a path of
 * its own: one frame, in a file that has its name. Return false for any other.
 */
static __always_inline bool try_merge_plain(struct oprof_row *row, u64 *stats)
{
	unsigned int id = OPROF_FRAME_IMAGE(row->frames[0]);
	const struct oprof_sample_key *key = &row->key.field;

	if (key->depth != 1 || key->flags & OPROF_SAMPLE_TRUNCATED ||
	    key->comm[OPROF_COMM_SIZE - 1] ||
	    id == OPROF_ID_ADDRESS || oprof_images[id].canonical != id ||
	    !__oprof_table_add(&oprof_store, &row->key, row->frames, 1, row->samples, row->weight,
			       unread))
		return false;
	count_stored(key, row->samples, row->weight, stats);
	return true;
}

static void merge(struct oprof_sampler *sampler, struct oprof_context *context)
{
	struct oprof_batch *batch = oprof_sampler_collect(sampler, context);
	u64 *stats = oprof_stats_of(sampler->cpu);
	struct oprof_row *row;
	unsigned int i;

	if (!batch)
		return;

	/* Only now is every image that the batch refers to certain to be pending. */
	oprof_label_pending();
	for (row = oprof_table_first(&batch->table); row;
	     row = oprof_table_next(&batch->table, row)) {
		if (likely(try_merge_plain(row, stats)))
			continue;
		name_sample(&row->key.field, row->frames, row->samples, stats);
		add(&row->key, row->frames, row->samples, row->weight, stats);
	}
	for (i = 0; i < OPROF_NR_STATS; i++)
		stats[i] += batch->stats[i];
	oprof_batch_clear(batch);
	cond_resched();
}

static void merge_all(void)
{
	struct oprof_sampler *sampler;
	unsigned int cpu;

	for_each_cpu(cpu, &oprof_sampler_cpus) {
		sampler = oprof_sampler_of(cpu);
		merge(sampler, &sampler->nmi);
		merge(sampler, &sampler->irq);
		oprof_snapshots_collect(cpu);
	}
	oprof_label_pending();
}

static void mark_images(unsigned long *used)
{
	struct oprof_row *row;
	unsigned int i;

	for (row = oprof_store_first(); row; row = oprof_table_next(&oprof_store, row))
		for (i = 0; i < row->key.field.depth; i++)
			__set_bit(OPROF_FRAME_IMAGE(row->frames[i]), used);
	oprof_snapshots_mark_images(used);
}

/* Without this, a machine that keeps making programs would run out of images. */
static void recycle_images(void)
{
	static DECLARE_BITMAP(used, OPROF_IMAGES_MAX);
	static DECLARE_BITMAP(retired, OPROF_IMAGES_MAX);

	if (pins || !oprof_images || !oprof_images_crowded())
		return;

	bitmap_zero(used, OPROF_IMAGES_MAX);
	bitmap_zero(retired, OPROF_IMAGES_MAX);
	mark_images(used);
	oprof_images_retire(used, retired);

	oprof_samplers_forget_images();
	merge_all();
	mark_images(used);
	oprof_images_recycle(used, retired);
}

/* Bring the store and the statistics up to date with every CPU. */
void oprof_store_flush(void)
{
	lockdep_assert_held(&oprof_store_lock);
	merge_all();
	recycle_images();
	if (oprof_store_used() > wake_level || oprof_snapshots_unread())
		oprof_buffer_wake();
}

static void forget_everything(void)
{
	oprof_symbols_destroy();
	oprof_images_destroy();
	oprof_table_destroy(&oprof_store);
	unread = 0;
}

void oprof_store_reset(bool running)
{
	merge_all();
	oprof_snapshots_discard();
	oprof_events_reset(running);
	oprof_stats_reset();

	unread = oprof_store.used;
	if (running) {
		drop_taken_rows();
		return;
	}

	oprof_rings_destroy();
	oprof_label_release_all();
	if (!pins)
		forget_everything();
}

void oprof_store_exit(void)
{
	mutex_lock(&oprof_store_lock);
	oprof_store_reset(false);
	oprof_events_destroy();
	mutex_unlock(&oprof_store_lock);
}

void oprof_store_pin_names(void)
{
	pins++;
}

void oprof_store_unpin_names(void)
{
	pins--;
}

/* Take whole rows, until they come to @wanted bytes. */
size_t oprof_store_emit(void *to, size_t wanted)
{
	void *start = oprof_store.rows + unread, *end = start;
	void *enough = start + min_t(size_t, wanted, oprof_store_used());
	struct oprof_record *record;

	if (enough == start)
		return 0;
	/* This spoils their links, which no search follows from a row that is taken. */
	while (end < enough) {
		record = end;
		record->type = OPROF_RECORD_SAMPLES;
		end += record->size;
	}
	memcpy(to, start, end - start);
	unread += end - start;
	if (!oprof_store_used())
		drop_taken_rows();
	return end - start;
}
