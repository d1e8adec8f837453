// SPDX-License-Identifier: GPL-2.0
#include <linux/log2.h>
#include <linux/percpu.h>
#include <linux/sizes.h>
#include <linux/vmalloc.h>

#include "label.h"
#include "ring.h"
#include "settings.h"
#include "snapshot.h"
#include "store.h"

/* How many snapshots of the greatest size a ring holds. Most are far smaller. */
#define RING_SNAPSHOTS	32

static DEFINE_PER_CPU(struct oprof_ring *, rings);
static struct cpumask ring_cpus;
static unsigned int reading_cpu;

/* Return the record at *@at and move past it, or NULL on reaching @end. */
static struct oprof_record *next_record(struct oprof_ring *ring, u32 *at, u32 end)
{
	struct oprof_record *record = oprof_ring_at(ring, *at);

	if (*at == end)
		return NULL;
	*at += record->size;
	return record;
}

struct oprof_ring *oprof_ring_create(unsigned int cpu)
{
	u32 size = roundup_pow_of_two(max_t(u32, oprof_settings.user_stack_size * RING_SNAPSHOTS,
					    SZ_256K));
	struct oprof_ring *ring = vmalloc_node(struct_size(ring, data, size), cpu_to_node(cpu));

	if (!ring)
		return NULL;
	memset(ring, 0, sizeof(*ring));
	ring->size = size;
	per_cpu(rings, cpu) = ring;
	cpumask_set_cpu(cpu, &ring_cpus);
	return ring;
}

/* Context: Hard IRQ, on the ring's CPU. */
void oprof_ring_forget_images(struct oprof_ring *ring)
{
	oprof_space_invalidate(&ring->described);
}

/* The run is over and collected. What was not read goes to the store, less its stack. */
void oprof_rings_destroy(void)
{
	struct oprof_snapshot_record *snapshot;
	struct oprof_record *record;
	struct oprof_ring *ring;
	unsigned int cpu;
	u32 at;

	for_each_cpu(cpu, &ring_cpus) {
		ring = per_cpu(rings, cpu);
		for (at = ring->tail; (record = next_record(ring, &at, ring->named));) {
			snapshot = (void *)record;
			if (record->type == OPROF_RECORD_SNAPSHOT)
				oprof_store_keep_snapshot(snapshot);
		}
		per_cpu(rings, cpu) = NULL;
		vfree(ring);
	}
	cpumask_clear(&ring_cpus);
}

/* Name and count what @cpu has added. */
void oprof_snapshots_collect(unsigned int cpu)
{
	struct oprof_ring *ring = per_cpu(rings, cpu);
	struct oprof_mappings_record *mappings;
	struct oprof_record *record;
	u32 head, i;

	if (!ring)
		return;
	/* Pairs with the release in publish(). */
	head = smp_load_acquire(&ring->head);
	oprof_label_pending();

	while ((record = next_record(ring, &ring->named, head))) {
		mappings = (void *)record;
		if (record->type == OPROF_RECORD_SNAPSHOT)
			oprof_store_count_snapshot((void *)record);
		else if (record->type == OPROF_RECORD_MAPPINGS)
			for (i = 0; i < mappings->count; i++)
				mappings->mappings[i].frame =
					oprof_store_name_frame(mappings->mappings[i].frame);
	}
}

static void mark_mappings(const struct oprof_mappings_record *record, unsigned long *used)
{
	u32 i;

	for (i = 0; i < record->count; i++)
		__set_bit(OPROF_FRAME_IMAGE(record->mappings[i].frame), used);
}

static void mark_snapshot(const struct oprof_snapshot_record *record, unsigned long *used)
{
	u32 i;

	for (i = 0; i < record->key.depth; i++)
		__set_bit(OPROF_FRAME_IMAGE(record->frames[i]), used);
}

void oprof_snapshots_mark_images(unsigned long *used)
{
	struct oprof_record *record;
	struct oprof_ring *ring;
	unsigned int cpu;
	u32 at;

	for_each_cpu(cpu, &ring_cpus) {
		ring = per_cpu(rings, cpu);
		bitmap_or(used, used, ring->in_force, OPROF_IMAGES_MAX);
		for (at = ring->tail; (record = next_record(ring, &at, ring->named));) {
			if (record->type == OPROF_RECORD_SNAPSHOT)
				mark_snapshot((void *)record, used);
			else if (record->type == OPROF_RECORD_MAPPINGS)
				mark_mappings((void *)record, used);
		}
	}
}

/* Void the collected snapshots. The mappings stay, as later snapshots rely on them. */
void oprof_snapshots_discard(void)
{
	struct oprof_record *record;
	struct oprof_ring *ring;
	unsigned int cpu;
	u32 at;

	for_each_cpu(cpu, &ring_cpus) {
		ring = per_cpu(rings, cpu);
		for (at = ring->tail; (record = next_record(ring, &at, ring->named));)
			if (record->type == OPROF_RECORD_SNAPSHOT)
				record->type = OPROF_RECORD_PADDING;
	}
}

bool oprof_snapshots_unread(void)
{
	unsigned int cpu;

	for_each_cpu(cpu, &ring_cpus)
		if (per_cpu(rings, cpu)->tail != per_cpu(rings, cpu)->named)
			return true;
	return false;
}

static size_t take_record(struct oprof_ring *ring, void *to)
{
	struct oprof_record *record;
	size_t size = 0;

	while (!size && ring->tail != ring->named) {
		record = oprof_ring_at(ring, ring->tail);
		if (record->type == OPROF_RECORD_MAPPINGS) {
			bitmap_zero(ring->in_force, OPROF_IMAGES_MAX);
			mark_mappings((void *)record, ring->in_force);
		}
		if (record->type != OPROF_RECORD_PADDING) {
			size = record->size;
			memcpy(to, oprof_ring_at(ring, ring->tail), size);
		}
		/* Pairs with the acquire in reserve(). */
		smp_store_release(&ring->tail, ring->tail + record->size);
	}
	return size;
}

/* The CPUs take turns, so that a busy one cannot starve the others. */
size_t oprof_snapshot_emit(void *to)
{
	unsigned int turns;
	size_t size = 0;

	for (turns = 0; turns < nr_cpu_ids && !size; turns++) {
		reading_cpu = (reading_cpu + 1) % nr_cpu_ids;
		if (cpumask_test_cpu(reading_cpu, &ring_cpus))
			size = take_record(per_cpu(rings, reading_cpu), to);
	}
	return size;
}
