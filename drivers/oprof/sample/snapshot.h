/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Snapshots: samples that carry a copy of the user stack, for the reader to
 * unwind. They cannot be added up, so they go around the tables, through a ring
 * of ready-made records on each CPU.
 */
#ifndef _OPROF_SAMPLE_SNAPSHOT_H
#define _OPROF_SAMPLE_SNAPSHOT_H

#include "base/ring.h"
#include "sample/sampler.h"

/**
 * struct oprof_snapshots - where one CPU writes its snapshots
 * @ring: the records
 * @called: its head when the CPU last called the worker
 * @busy: being written to, so an NMI must stay out
 * @described: the address space that the last mappings record is true of
 */
struct oprof_snapshots {
	struct oprof_ring ring;
	u32 called;
	bool busy;
	struct oprof_space described;
};

int oprof_snapshot_take(struct oprof_sampler *sampler, struct oprof_lookup *lookup,
			const struct oprof_sample *sample, struct pt_regs *regs);

#endif /* _OPROF_SAMPLE_SNAPSHOT_H */
