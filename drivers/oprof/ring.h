/* SPDX-License-Identifier: GPL-2.0 */
/* The ring that snapshot.c fills and ring.c empties; snapshot.h explains it. */
#ifndef _OPROF_RING_H
#define _OPROF_RING_H

#include "image.h"
#include "mapping.h"

/* Fills the end of the ring when a record does not fit there, or voids one. */
#define OPROF_RECORD_PADDING	0

/**
 * struct oprof_ring - one CPU's snapshots
 * @size: the length of @data, a power of two; positions are taken modulo this
 * @head: where the CPU writes next
 * @named: how far the worker has got
 * @tail: what the reader takes next
 * @called: the value of @head when the CPU last called the worker
 * @busy: being written to, so an NMI must stay out
 * @described: the address space that the last mappings record is true of
 * @in_force: the images of the mappings record that the reader took last
 * @data: the records, none of which wraps
 */
struct oprof_ring {
	u32 size;
	u32 head;
	u32 named;
	u32 tail;
	u32 called;
	bool busy;
	struct oprof_space described;
	DECLARE_BITMAP(in_force, OPROF_IMAGES_MAX);
	u8 data[] __aligned(8);
};

static inline void *oprof_ring_at(struct oprof_ring *ring, u32 position)
{
	return ring->data + (position & (ring->size - 1));
}

#endif /* _OPROF_RING_H */
