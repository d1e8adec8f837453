// SPDX-License-Identifier: GPL-2.0
#include <linux/log2.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "store/backlog.h"
#include "store/rows.h"

/* How many snapshots of the greatest size a ring holds. Most are far smaller. */
#define RING_SNAPSHOTS	32

/**
 * struct oprof_backlog - one CPU's snapshots
 * @snapshots: the CPU's end
 * @named: how far the worker has got
 * @epoch_ends: how far it had got when each of the store's epochs ended
 * @in_force: the images of the mappings record that the reader took last
 */
struct oprof_backlog {
	struct oprof_snapshots snapshots;
	u32 named;
	u32 epoch_ends[OPROF_EPOCHS_MAX];
	DECLARE_BITMAP(in_force, OPROF_IMAGES_MAX);
};

/* Return the named record at *@at, which starts as the tail, and move past it. */
static struct oprof_record *next_named(const struct oprof_backlog *backlog, u32 *at)
{
	return oprof_ring_next(&backlog->snapshots.ring, at, backlog->named);
}

struct oprof_snapshots *oprof_backlog_create(struct oprof_store *store, unsigned int cpu,
					     u32 stack_size)
{
	u32 size = roundup_pow_of_two(max_t(u32, stack_size * RING_SNAPSHOTS, SZ_256K));
	struct oprof_backlog *backlog = kzalloc(sizeof(*backlog), GFP_KERNEL_ACCOUNT);
	void *data = backlog ? kvmalloc_node(size, GFP_KERNEL_ACCOUNT, cpu_to_node(cpu)) : NULL;

	if (!data) {
		kfree(backlog);
		return NULL;
	}
	backlog->snapshots.ring = (struct oprof_ring) { .data = data, .size = size };
	store->feeds[cpu].backlog = backlog;
	cpumask_set_cpu(cpu, &store->backlogged);
	return &backlog->snapshots;
}

/* No reader will take @snapshot, which has been counted. Keep the frames it has. */
static void keep_snapshot(struct oprof_store *store, const struct oprof_snapshot_record *snapshot)
{
	u64 *stats = store->feeds[snapshot->key.cpu].stats;
	union oprof_key key = { .field = snapshot->key };

	key.field.flags |= OPROF_SAMPLE_TRUNCATED;
	if (!(key.field.flags & OPROF_SAMPLE_CPU))
		key.field.cpu = OPROF_SNAPSHOT_CGROUP(snapshot);
	oprof_count_stored(store, &key.field, -1, -snapshot->weight, stats);
	oprof_rows_add(store, &key, snapshot->frames, 1, snapshot->weight, stats);
}

/* The run is over and merged. What was not read goes to the table, less its stack. */
void oprof_backlogs_destroy(struct oprof_store *store)
{
	struct oprof_backlog *backlog;
	struct oprof_record *record;
	unsigned int cpu;
	u32 at;

	for_each_cpu(cpu, &store->backlogged) {
		backlog = store->feeds[cpu].backlog;
		for (at = backlog->snapshots.ring.tail; (record = next_named(backlog, &at));)
			if (record->type == OPROF_RECORD_SNAPSHOT)
				keep_snapshot(store, (void *)record);
		store->feeds[cpu].backlog = NULL;
		kvfree(backlog->snapshots.ring.data);
		kfree(backlog);
	}
	cpumask_clear(&store->backlogged);
}

static void name_snapshot(struct oprof_store *store, struct oprof_snapshot_record *snapshot)
{
	u64 *stats = store->feeds[snapshot->key.cpu].stats;

	oprof_name_sample(store->names, &snapshot->key, snapshot->frames, 1, stats);
	stats[OPROF_STAT_RECEIVED]++;
	oprof_count_stored(store, &snapshot->key, 1, snapshot->weight, stats);
}

static void name_mappings(struct oprof_store *store, struct oprof_mappings_record *record)
{
	struct oprof_mapping *mapping;

	for (mapping = record->mappings; mapping < record->mappings + record->count; mapping++)
		mapping->frame = oprof_name_frame(store->names, mapping->frame);
}

u32 oprof_backlog_end(const struct oprof_backlog *backlog)
{
	return oprof_ring_published(&backlog->snapshots.ring);
}

/* Name and count the records before @end, whose images have been labelled. */
void oprof_backlog_name(struct oprof_store *store, struct oprof_backlog *backlog, u32 end)
{
	struct oprof_record *record;

	while ((record = oprof_ring_next(&backlog->snapshots.ring, &backlog->named, end))) {
		if (record->type == OPROF_RECORD_SNAPSHOT)
			name_snapshot(store, (void *)record);
		else if (record->type == OPROF_RECORD_MAPPINGS)
			name_mappings(store, (void *)record);
	}
}

static void mark_mappings(const struct oprof_mappings_record *record, unsigned long *used)
{
	u32 i;

	for (i = 0; i < record->count; i++)
		__set_bit(OPROF_FRAME_IMAGE(record->mappings[i].frame), used);
}

void oprof_backlogs_mark_names(struct oprof_store *store)
{
	unsigned long *used = store->names->used;
	const struct oprof_snapshot_record *snapshot;
	struct oprof_backlog *backlog;
	struct oprof_record *record;
	unsigned int cpu;
	u32 at;

	for_each_cpu(cpu, &store->backlogged) {
		backlog = store->feeds[cpu].backlog;
		bitmap_or(used, used, backlog->in_force, OPROF_IMAGES_MAX);
		for (at = backlog->snapshots.ring.tail; (record = next_named(backlog, &at));) {
			snapshot = (void *)record;
			if (record->type == OPROF_RECORD_SNAPSHOT)
				oprof_names_mark(store->names, snapshot->frames,
						 snapshot->key.depth);
			else if (record->type == OPROF_RECORD_MAPPINGS)
				mark_mappings((void *)record, used);
		}
	}
}

/* Void the named snapshots, and count them. The mappings stay, as later ones rely on them. */
u64 oprof_backlogs_discard(struct oprof_store *store)
{
	struct oprof_backlog *backlog;
	struct oprof_record *record;
	unsigned int cpu;
	u64 samples = 0;
	u32 at;

	for_each_cpu(cpu, &store->backlogged) {
		backlog = store->feeds[cpu].backlog;
		for (at = backlog->snapshots.ring.tail; (record = next_named(backlog, &at));) {
			if (record->type != OPROF_RECORD_SNAPSHOT)
				continue;
			record->type = OPROF_RECORD_PADDING;
			samples++;
		}
	}
	return samples;
}

static bool is_unread(const struct oprof_backlog *backlog)
{
	return backlog->snapshots.ring.tail != backlog->named;
}

bool oprof_backlogs_unread(const struct oprof_store *store)
{
	unsigned int cpu;

	for_each_cpu(cpu, &store->backlogged)
		if (is_unread(store->feeds[cpu].backlog))
			return true;
	return false;
}

size_t oprof_backlogs_memory(const struct oprof_store *store)
{
	size_t memory = 0;
	unsigned int cpu;

	for_each_cpu(cpu, &store->backlogged)
		memory += store->feeds[cpu].backlog->snapshots.ring.size;
	return memory;
}

void oprof_backlogs_end_epoch(struct oprof_store *store, unsigned int slot)
{
	unsigned int cpu;

	for_each_cpu(cpu, &store->backlogged)
		store->feeds[cpu].backlog->epoch_ends[slot] = store->feeds[cpu].backlog->named;
}

static size_t take_record(struct oprof_backlog *backlog, const struct oprof_epochs *epochs,
			  void *to)
{
	u32 end = epochs->count ? backlog->epoch_ends[epochs->first] : backlog->named;
	struct oprof_ring *ring = &backlog->snapshots.ring;
	struct oprof_record *record;
	size_t size = 0;

	while (!size && ring->tail != end) {
		record = oprof_ring_at(ring, ring->tail);
		if (record->type == OPROF_RECORD_MAPPINGS) {
			bitmap_zero(backlog->in_force, OPROF_IMAGES_MAX);
			mark_mappings((void *)record, backlog->in_force);
		}
		if (record->type != OPROF_RECORD_PADDING) {
			size = record->size;
			memcpy(to, record, size);
		}
		oprof_ring_consume(ring);
	}
	return size;
}

/* The CPUs take turns, so that a busy one cannot starve the others. */
size_t oprof_backlogs_emit(struct oprof_store *store, void *to)
{
	unsigned int turns;
	size_t size = 0;

	for (turns = 0; turns < nr_cpu_ids && !size; turns++) {
		store->reading_cpu = (store->reading_cpu + 1) % nr_cpu_ids;
		if (store->feeds[store->reading_cpu].backlog)
			size = take_record(store->feeds[store->reading_cpu].backlog,
					   &store->epochs, to);
	}
	return size;
}
