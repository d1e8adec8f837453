/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Listing the current task's code, for the reader of its snapshots. Code that is left
 * out only cuts the stacks through it short.
 *
 * All of it runs with interrupts off, NMI included. A list has room for
 * OPROF_LAYOUT_MAX mappings. The result is 0, or an error from the lookup.
 */
#ifndef _OPROF_SAMPLE_LAYOUT_H
#define _OPROF_SAMPLE_LAYOUT_H

#include "sample/mapping.h"

/* How many mappings and gaps one sample may visit. */
#define OPROF_LAYOUT_MAX	1024

static inline bool oprof_layout_is_small(void)
{
	return READ_ONCE(current->mm->map_count) < OPROF_LAYOUT_MAX / 2;
}

/* All of it, if it is small. */
int oprof_layout_list_all(struct oprof_lookup *lookup, struct oprof_mappings_record *list);
/* What the registers, or the @size bytes from the stack pointer up, point into. */
int oprof_layout_list_used(struct oprof_lookup *lookup, struct oprof_mappings_record *list,
			   struct pt_regs *regs, unsigned long size);

#endif /* _OPROF_SAMPLE_LAYOUT_H */
