/* SPDX-License-Identifier: GPL-2.0 */
/* The rows of two one-column tables, matched by name so that a rebuild does not part them. */
#ifndef OPROF_MODEL_PAIRS_H
#define OPROF_MODEL_PAIRS_H

#include "model/table.h"

enum age { OLD, NEW, NR_AGES };

struct pair {
	u32 labels[NR_LABELS];		/* by key: a position in the names */
	struct amount amounts[NR_AGES];
};

struct pairs {
	struct pair *pairs;
	u32 count;
	struct names names;
	struct amount sums[NR_AGES];

	/* private */
	struct hash_index index;
};

/* The tables must have the same keys. */
void pairs_init(struct pairs *pairs, const struct table tables[NR_AGES]);
void pairs_free(struct pairs *pairs);

/* In percent. */
double pair_share(const struct pairs *pairs, const struct pair *pair, enum age age);
/* Could two recordings of the very same work differ by this much? */
bool pair_is_noise(const struct pairs *pairs, const struct pair *pair);

#endif
