// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "recording/timeline.h"
#include "util/alloc.h"

#define EPOCHS_MAX	512
#define SLICES_MAX	(1 << 20)

static inline u32 *position_of(struct timeline *timeline, u32 stack)
{
	while (timeline->nr_positions <= stack)
		array_push(timeline->positions, timeline->nr_positions);
	return &timeline->positions[stack];
}

static inline void add_slice(struct timeline *timeline, struct epoch *epoch, struct slice slice)
{
	u32 *position = position_of(timeline, slice.stack);

	if (*position < epoch->nr_slices && epoch->slices[*position].stack == slice.stack) {
		epoch->slices[*position].samples += slice.samples;
		epoch->slices[*position].weight += slice.weight;
		return;
	}
	*position = epoch->nr_slices;
	*array_push(epoch->slices, epoch->nr_slices) = slice;
	timeline->nr_slices++;
}

void timeline_count(struct timeline *timeline, u32 stack, u64 samples, u64 weight)
{
	add_slice(timeline, &timeline->open, (struct slice){ stack, samples, weight });
}

/* This leaves @later empty. */
static void move_slices(struct timeline *timeline, struct epoch *epoch, struct epoch *later)
{
	for_each_slice(slice, later) {
		add_slice(timeline, epoch, *slice);
	}
	timeline->nr_slices -= later->nr_slices;
	epoch->end = max(epoch->end, later->end);
	free(later->slices);
	*later = (struct epoch){};
}

static void merge(struct timeline *timeline, struct epoch *epoch, struct epoch *later)
{
	for (u32 i = 0; i < epoch->nr_slices; i++)
		*position_of(timeline, epoch->slices[i].stack) = i;
	move_slices(timeline, epoch, later);
}

static void coarsen(struct timeline *timeline)
{
	struct epoch *epochs = timeline->epochs;
	u32 count = 0;
	u64 time = 0;

	for (u32 i = 0; i < timeline->nr_epochs; i += 2, count++) {
		if (i + 1 < timeline->nr_epochs)
			merge(timeline, &epochs[i], &epochs[i + 1]);
		epochs[count] = epochs[i];
		time += epochs[count].end - epochs[count].start;
	}
	/* A little under the mean, or jitter would have one in two take in another. */
	timeline->span = time / max(count, 1U) / 8 * 7;
	timeline->nr_epochs = count;
	timeline->coarsenings++;
}

static void push_open(struct timeline *timeline)
{
	*array_push(timeline->epochs, timeline->nr_epochs) = timeline->open;
	timeline->open = (struct epoch){};
}

static bool last_is_short(const struct timeline *timeline)
{
	const struct epoch *last = &timeline->epochs[timeline->nr_epochs - 1];

	return last->end - last->start < timeline->span;
}

void timeline_close(struct timeline *timeline, u64 start, u64 end)
{
	timeline->open.start = start;
	timeline->open.end = end;
	if (timeline->nr_final < timeline->nr_epochs)
		merge(timeline, &timeline->epochs[timeline->nr_epochs - 1], &timeline->open);
	else
		push_open(timeline);
	if (!last_is_short(timeline) && timeline->nr_epochs > 1 &&
	    (timeline->nr_epochs >= EPOCHS_MAX || timeline->nr_slices > SLICES_MAX))
		coarsen(timeline);
	timeline->nr_final = timeline->nr_epochs - last_is_short(timeline);
}

void timeline_append(struct timeline *timeline, u64 start, u64 end)
{
	struct epoch *last = timeline->nr_epochs ? &timeline->epochs[timeline->nr_epochs - 1] : NULL;

	timeline->open.start = start;
	timeline->open.end = end;
	if (last && last->start == start && last->end == end)
		move_slices(timeline, last, &timeline->open);
	else
		push_open(timeline);
	timeline->nr_final = timeline->nr_epochs;
}

void timeline_finish(struct timeline *timeline)
{
	if (timeline->nr_epochs && timeline->open.nr_slices) {
		timeline->coarsenings += timeline->nr_final == timeline->nr_epochs;
		merge(timeline, &timeline->epochs[timeline->nr_epochs - 1], &timeline->open);
	}
	free(timeline->open.slices);
	timeline->open = (struct epoch){};
	timeline->nr_final = timeline->nr_epochs;
}

static int by_start(const void *left, const void *right)
{
	const struct epoch *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start);
}

void timeline_sort(struct timeline *timeline)
{
	if (timeline->epochs)
		qsort(timeline->epochs, timeline->nr_epochs, sizeof(*timeline->epochs), by_start);
}

void timeline_redirect(struct timeline *timeline, const u32 *moved)
{
	for (u32 i = 0; i < timeline->nr_epochs; i++) {
		for_each_slice(slice, &timeline->epochs[i]) {
			slice->stack = moved[slice->stack];
		}
	}
}

void timeline_free(struct timeline *timeline)
{
	for (u32 i = 0; i < timeline->nr_epochs; i++)
		free(timeline->epochs[i].slices);
	free(timeline->epochs);
	free(timeline->open.slices);
	free(timeline->positions);
	*timeline = (struct timeline){};
}
