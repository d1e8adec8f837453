/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Snapshots: samples that carry a copy of the user stack, for the reader to
 * unwind. They cannot be added up, so they go around the store, through a ring
 * of ready-made records on each CPU:
 *
 *	tail ... named ... head
 *
 * The CPU adds records at the head. The worker names their frames and moves
 * "named". The reader takes named records from the tail. A ring outlives its run
 * until it has been read.
 *
 * Unless its Context says otherwise, a function needs oprof_store_lock.
 */
#ifndef _OPROF_SNAPSHOT_H
#define _OPROF_SNAPSHOT_H

#include "sampler.h"

int oprof_snapshot_take(struct oprof_sampler *sampler, struct oprof_lookup *lookup,
			const struct oprof_sample *sample, struct pt_regs *regs);

struct oprof_ring *oprof_ring_create(unsigned int cpu);
void oprof_ring_forget_images(struct oprof_ring *ring);
void oprof_rings_destroy(void);

void oprof_snapshots_collect(unsigned int cpu);
void oprof_snapshots_mark_images(unsigned long *used);
void oprof_snapshots_discard(void);
bool oprof_snapshots_unread(void);
size_t oprof_snapshot_emit(void *to);

#endif /* _OPROF_SNAPSHOT_H */
