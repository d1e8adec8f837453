/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A ring of records, with one writer and one reader that share no lock. No record
 * wraps: where one would, padding fills the end.
 */
#ifndef _OPROF_BASE_RING_H
#define _OPROF_BASE_RING_H

#include <linux/oprof.h>
#include <asm/barrier.h>

/* Also voids a record that is not to be read after all. */
#define OPROF_RECORD_PADDING	0

/**
 * struct oprof_ring - records on their way from one context to another
 * @data: the records
 * @size: the length of @data, a power of two; positions are taken modulo this
 * @head: where the writer adds the next record
 * @tail: what the reader takes next
 */
struct oprof_ring {
	void *data;
	u32 size;
	u32 head;
	u32 tail;
};

/* None of these waits, so all may run in NMI. */

static inline struct oprof_record *oprof_ring_at(const struct oprof_ring *ring, u32 position)
{
	return ring->data + (position & (ring->size - 1));
}

/* Hand over the record that was written where oprof_ring_reserve() said. */
static inline void oprof_ring_publish(struct oprof_ring *ring, u32 type, u32 size)
{
	*oprof_ring_at(ring, ring->head) = (struct oprof_record) { type, size };
	/* Pairs with the acquire in oprof_ring_published(). */
	smp_store_release(&ring->head, ring->head + size);
}

/* Return room for a record of up to @size bytes, or NULL. */
static inline void *oprof_ring_reserve(struct oprof_ring *ring, u32 size)
{
	/* Pairs with the release in oprof_ring_consume(). */
	u32 free = ring->size - (ring->head - smp_load_acquire(&ring->tail));
	u32 before_end = ring->size - (ring->head & (ring->size - 1));

	if (size > before_end) {
		if (before_end + size > free)
			return NULL;
		oprof_ring_publish(ring, OPROF_RECORD_PADDING, before_end);
	} else if (size > free) {
		return NULL;
	}
	return oprof_ring_at(ring, ring->head);
}

/* The position after the last record that the reader may look at. */
static inline u32 oprof_ring_published(const struct oprof_ring *ring)
{
	/* Pairs with the release in oprof_ring_publish(). */
	return smp_load_acquire(&ring->head);
}

/* Return the record at *@at and move past it, or NULL on reaching @end. */
static inline struct oprof_record *oprof_ring_next(const struct oprof_ring *ring, u32 *at, u32 end)
{
	struct oprof_record *record = oprof_ring_at(ring, *at);

	if (*at == end)
		return NULL;
	*at += record->size;
	return record;
}

/* Give the record at the tail back to the writer. */
static inline void oprof_ring_consume(struct oprof_ring *ring)
{
	/* Pairs with the acquire in oprof_ring_reserve(). */
	smp_store_release(&ring->tail, ring->tail + oprof_ring_at(ring, ring->tail)->size);
}

#endif /* _OPROF_BASE_RING_H */
