/* SPDX-License-Identifier: GPL-2.0 */
/* A table's rows over time, and the spans of time that are unlike the rest. */
#ifndef OPROF_MODEL_ACTIVITY_H
#define OPROF_MODEL_ACTIVITY_H

#include "model/table.h"

#define NO_ROW UINT32_MAX

/* Of one event. It refers to itself, so it must not be moved. */
struct activity {
	struct table table;
	u32 *stack_rows;	/* by stack: its row, or NO_ROW if it does not count */
};

/**
 * struct span - epochs in a row that differ from the run in one way
 * @first: the first
 * @end: the one after the last
 * @row: what there is more of; or %NO_ROW if there is less of everything
 * @inside: that row's amount in these epochs
 * @all_inside: that of all rows
 * @excess: by how much weight it differs from the mean
 */
struct span {
	u32 first, end;
	u32 row;
	struct amount inside, all_inside;
	double excess;
};

void activity_init(struct activity *activity, struct model *model, u32 keys, u32 event);
void activity_free(struct activity *activity);
/* The most unusual first. To be freed. */
struct span *activity_find_spans(const struct activity *activity, u32 *count);

#endif
