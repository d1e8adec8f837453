/* SPDX-License-Identifier: GPL-2.0 */
/* Which of a table's rows call which. */
#ifndef OPROF_MODEL_CALLS_H
#define OPROF_MODEL_CALLS_H

#include "model/table.h"

enum side { CALLER, CALLEE, NR_SIDES };

/**
 * struct call - a step from one row to another, or to the same one
 * @rows: the position of the row on each side
 * @last_stack: private: keeps recursion from counting twice
 * @amounts: by column: the samples with this step anywhere in their stack
 * @next: for each side, the next lighter call that has the same row on the other
 */
struct call {
	u32 rows[NR_SIDES];
	u32 last_stack;
	struct amount *amounts;
	struct call *next[NR_SIDES];
};

struct calls {
	struct call *calls;
	u32 nr_calls;
	struct call **heaviest[NR_SIDES];	/* by row */
};

/* Runs @name over the calls whose @side are the callers or callees of @row, heaviest first. */
#define for_each_call(name, calls, row, side) \
	for (const struct call *(name) = (calls)->heaviest[side][row]; name; \
	     (name) = (name)->next[side])

/* @table must have been filled with totals. */
void calls_init(struct calls *calls, struct table *table);
void calls_free(struct calls *calls);

#endif
