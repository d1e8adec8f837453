/* SPDX-License-Identifier: GPL-2.0 */
/* The rows of two one-column tables, matched by name so that a rebuild does not part them. */
#ifndef OPROF_MODEL_PAIRS_H
#define OPROF_MODEL_PAIRS_H

#include "model/table.h"

/* Chance alone goes beyond three standard errors in one row of 370. */
#define NOISE_ERRORS 3

enum age { OLD, NEW, NR_AGES };

struct pair {
	u32 labels[NR_LABELS];		/* by key: a position in the names */
	struct amount amounts[NR_AGES];	/* after pairs_init_totals(), with all that it calls */
	struct amount self[NR_AGES];
	bool is_loose;			/* its arguments differ between the two */

	/* From pairs_sort_by_weight_change(): */
	double rank;
	u32 steps_to_cause;		/* 0 unless it was put after a callee */
};

/* The samples with this step anywhere in their stack. Positions are as before any sorting. */
struct pair_call {
	u32 caller, callee;
	struct amount amounts[NR_AGES];
	u64 last_stack;			/* private */
};

struct pairs {
	struct pair *pairs;
	u32 count;
	struct names names;
	struct amount sums[NR_AGES];
	double old_scale;		/* makes an old weight comparable with a new one; at first 1 */
	struct pair_call *calls;
	u32 nr_calls;

	/* private */
	struct hash_index index, call_index;
};

/* The tables must have the same keys. */
void pairs_init(struct pairs *pairs, const struct table tables[NR_AGES]);
/*
 * For tables that were filled with totals. This finds the calls too, and matches
 * functions that differ only in their arguments.
 */
void pairs_init_totals(struct pairs *pairs, struct table tables[NR_AGES]);
void pairs_free(struct pairs *pairs);

/* In percent. */
double pair_share(const struct pairs *pairs, const struct pair *pair, enum age age);
/* Could two recordings of the very same work differ by this much? */
bool pair_is_noise(const struct pairs *pairs, const struct pair *pair);

#endif
