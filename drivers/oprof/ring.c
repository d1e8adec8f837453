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
static unsigned int reading_cpu;

#define for_each_ring(ring, cpu)				\
	for_each_possible_cpu(cpu)				\
		for (ring = per_cpu(rings, cpu); ring; ring = NULL)

#define for_each_record(record, ring, at, from, to)			\
	for (at = (from); at != (to) && (record = oprof_ring_at(ring, at)); \
	     at += record->size)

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

	for_each_ring(ring, cpu) {
		for_each_record(record, ring, at, ring->tail, ring->named) {
			snapshot = (void *)record;
			if (record->type == OPROF_RECORD_SNAPSHOT)
				oprof_store_keep_snapshot(snapshot);
		}
		per_cpu(rings, cpu) = NULL;
		vfree(ring);
	}
}

/* Name and count what @cpu has added. */
void oprof_snapshots_collect(unsigned int cpu)
{
	struct oprof_ring *ring = per_cpu(rings, cpu);
	struct oprof_mappings_record *mappings;
	struct oprof_record *record;
	u32 at, head, i;

	if (!ring)
		return;
	/* Pairs with the release in publish(). */
	head = smp_load_acquire(&ring->head);
	oprof_label_pending();

	for_each_record(record, ring, at, ring->named, head) {
		mappings = (void *)record;
		if (record->type == OPROF_RECORD_SNAPSHOT)
			oprof_store_count_snapshot((void *)record);
		else if (record->type == OPROF_RECORD_MAPPINGS)
			for (i = 0; i < mappings->count; i++)
				mappings->mappings[i].frame =
					oprof_store_name_frame(mappings->mappings[i].frame);
	}
	ring->named = head;
}

void oprof_snapshots_mark_images(unsigned long *used)
{
	struct oprof_snapshot_record *snapshot;
	struct oprof_mappings_record *mappings;
	struct oprof_record *record;
	struct oprof_ring *ring;
	unsigned int cpu;
	u32 at, i;

	for_each_ring(ring, cpu) {
		for_each_record(record, ring, at, ring->tail, ring->named) {
			snapshot = (void *)record;
			mappings = (void *)record;
			if (record->type == OPROF_RECORD_SNAPSHOT)
				for (i = 0; i < snapshot->key.depth; i++)
					__set_bit(OPROF_FRAME_IMAGE(snapshot->frames[i]), used);
			else if (record->type == OPROF_RECORD_MAPPINGS)
				for (i = 0; i < mappings->count; i++)
					__set_bit(OPROF_FRAME_IMAGE(mappings->mappings[i].frame),
						  used);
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

	for_each_ring(ring, cpu)
		for_each_record(record, ring, at, ring->tail, ring->named)
			if (record->type == OPROF_RECORD_SNAPSHOT)
				record->type = OPROF_RECORD_PADDING;
}

bool oprof_snapshots_unread(void)
{
	struct oprof_ring *ring;
	unsigned int cpu;

	for_each_ring(ring, cpu)
		if (ring->tail != ring->named)
			return true;
	return false;
}

static size_t take_record(struct oprof_ring *ring, void *to)
{
	struct oprof_record *record;
	size_t size = 0;

	while (!size && ring->tail != ring->named) {
		record = oprof_ring_at(ring, ring->tail);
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
		if (cpu_possible(reading_cpu) && per_cpu(rings, reading_cpu))
			size = take_record(per_cpu(rings, reading_cpu), to);
	}
	return size;
}
