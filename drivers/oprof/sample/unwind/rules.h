/* SPDX-License-Identifier: GPL-2.0 */
/* Finding the rule for a place in a table that has been checked. */
#ifndef _OPROF_SAMPLE_UNWIND_RULES_H
#define _OPROF_SAMPLE_UNWIND_RULES_H

#include "sample/unwind/env.h"

#define OPROF_ROW_RULE(row)	((row) & ((1U << OPROF_UNWIND_RULE_BITS) - 1))

static inline const __u32 *oprof_unwind_index(const struct oprof_unwind_table *table)
{
	return (const __u32 *)(table->rules + table->nr_rules);
}

static inline const __u32 *oprof_unwind_rows(const struct oprof_unwind_table *table)
{
	return oprof_unwind_index(table) + table->nr_blocks + 1;
}

/* NULL unless the image is CPython's interpreter. */
static inline const struct oprof_python *oprof_unwind_python(const struct oprof_unwind_table *table)
{
	const void *after_rows = oprof_unwind_rows(table) + table->nr_rows;

	return table->python_size ? after_rows : NULL;
}

/* Return NULL if the file's @offset is outside the table. */
static inline const struct oprof_unwind_rule *
oprof_unwind_find(const struct oprof_unwind_table *table, __u64 offset)
{
	__u64 block = (offset >> OPROF_UNWIND_BLOCK_BITS) - table->first_block;
	__u32 last = (__u32)offset << OPROF_UNWIND_RULE_BITS | OPROF_ROW_RULE(~0U);
	const __u32 *rows = oprof_unwind_rows(table);
	__u32 low, high, middle;

	if (block >= table->nr_blocks)
		return NULL;
	low = oprof_unwind_index(table)[block];
	high = oprof_unwind_index(table)[block + 1];
	while (low < high) {
		middle = (low + high) / 2;
		if (rows[middle] <= last)
			low = middle + 1;
		else
			high = middle;
	}
	/* That may be the last row of an earlier block. */
	return low ? &table->rules[OPROF_ROW_RULE(rows[low - 1])] : NULL;
}

#endif /* _OPROF_SAMPLE_UNWIND_RULES_H */
