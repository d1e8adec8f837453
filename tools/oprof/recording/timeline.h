/* SPDX-License-Identifier: GPL-2.0 */
/*
 * When a profile's samples were taken. The run is cut into epochs, and each has a
 * slice of every stack that was sampled in it. A zeroed timeline is empty.
 */
#ifndef OPROF_RECORDING_TIMELINE_H
#define OPROF_RECORDING_TIMELINE_H

#include "util/base.h"

struct slice {
	u32 stack;
	u64 samples;
	u64 weight;
};

struct epoch {
	u64 start, end;		/* nanoseconds since 1970 */
	struct slice *slices;
	u32 nr_slices;
};

struct timeline {
	struct epoch *epochs;	/* in order of their starts, once the profile is loaded */
	u32 nr_epochs;
	u32 nr_final;		/* these will not change, */
	u32 coarsenings;	/* unless this does */
	/* private */
	struct epoch open;
	u64 span;		/* a shorter epoch takes in the next */
	size_t nr_slices;
	u32 *positions;		/* by stack: where its slice is likely to be */
	u32 nr_positions;
};

/* Add to the epoch that has yet to end. */
void timeline_count(struct timeline *timeline, u32 stack, u64 samples, u64 weight);
/* End it. Once there are too many, neighbours are merged. */
void timeline_close(struct timeline *timeline, u64 start, u64 end);
/* End it, and leave it as it is. With the last one's bounds, it is more of that. */
void timeline_append(struct timeline *timeline, u64 start, u64 end);
/* No more epochs will end. What has been counted since goes to the last. */
void timeline_finish(struct timeline *timeline);
void timeline_sort(struct timeline *timeline);
/* Samples have been moved from each stack to @moved[stack]. Two slices may now be of one. */
void timeline_redirect(struct timeline *timeline, const u32 *moved);
void timeline_free(struct timeline *timeline);

/* Runs @name over the slices of @epoch. */
#define for_each_slice(name, epoch) \
	for (struct slice *(name) = (epoch)->slices; \
	     (name) && (name) < (epoch)->slices + (epoch)->nr_slices; (name)++)

#endif
