/* SPDX-License-Identifier: GPL-2.0 */
/* How the time or the events of paired rows changed, as against their shares. */
#ifndef OPROF_MODEL_CHANGES_H
#define OPROF_MODEL_CHANGES_H

#include "model/pairs.h"

/* In the event's unit. @amounts is a pair's, or the sums. */
double weight_change(const struct pairs *pairs, const struct amount amounts[NR_AGES]);
/* Could two recordings of the very same work differ by this much? */
bool weight_change_is_noise(const struct pairs *pairs, const struct amount amounts[NR_AGES]);

/*
 * Sorts by the size of the change. Among totals, main() would always lead. So a
 * function that owes most of its change to one callee comes no earlier than that.
 */
void pairs_sort_by_weight_change(struct pairs *pairs);

#endif
