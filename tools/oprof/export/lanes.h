/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Each thread's stacks along a time axis. A sample's time is known only to its epoch, so an
 * epoch's stacks are laid end to end from its start, those with the same callers together.
 * A profile without epochs counts as one.
 */
#ifndef OPROF_EXPORT_LANES_H
#define OPROF_EXPORT_LANES_H

#include "export/formats.h"
#include "export/stack_set.h"

struct span {
	u32 epoch;
	u32 node;
	struct amount amount;
};

/* One event of one thread, or of one command if its threads are not known. */
struct lane {
	const char *comm;
	u32 pid, tid;
	u32 event;
	bool has_thread;
	struct stack_set *set;
	struct span *spans;	/* in the order to show them */
	u32 nr_spans;
	struct amount sum;
	/* For an event that is not time, such that its busiest lane fills its busiest epoch. */
	double ns_per_weight;
};

/* Zero it, set the first two members if need be, and call lanes_fill(). */
struct lanes {
	struct stack_set *shared;	/* or NULL, for a set in each lane */
	bool merges_threads;		/* into one lane for each event */

	struct lane *lanes;	/* by event, heaviest first */
	u32 count;
	struct epoch *epochs;	/* with times into the run */
	u32 nr_epochs;

	/* private */
	struct hash_index index;
	struct slice *whole_run;
};

void lanes_fill(struct lanes *lanes, const struct export *export);
void lanes_free(struct lanes *lanes);

/* The span after the last of those from @first on that share its epoch, and their @weight. */
u32 lane_epoch_end(const struct lane *lane, u32 first, u64 *weight);

#endif
