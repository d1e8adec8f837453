// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdlib.h>

#include "model/activity.h"
#include "util/alloc.h"

/* An epoch stands out if this much of it is more of one row than usual, */
#define EXCESS_MIN	0.25
/* or if it has less than this of the usual weight; */
#define LULL_MAX	0.5
/* and chance would have to be out by this many standard deviations. */
#define DEVIATIONS_MIN	5

void activity_init(struct activity *activity, struct model *model, u32 keys, u32 event)
{
	const struct profile *profile = &model->profile;
	struct table *table = &activity->table;

	*table = (struct table){ .model = model, .keys = keys };
	table_use_events(table, &event, 1);
	table_fill(table);
	activity->stack_rows = xcalloc(profile->nr_stacks + 1, sizeof(*activity->stack_rows));
	for (u32 i = 0; i < profile->nr_stacks; i++) {
		const struct profile_stack *stack = &profile->stacks[i];
		const struct frame *frames;

		activity->stack_rows[i] = NO_ROW;
		if (table_column(table, stack) != NO_COLUMN && model_unfold(model, stack, 1, &frames))
			activity->stack_rows[i] = table_find(table, stack, frames);
	}
}

void activity_free(struct activity *activity)
{
	table_free(&activity->table);
	free(activity->stack_rows);
}

/* @amounts, by row, are zeroes before and after. @part is the epoch's share of the run. */
static struct span judge_epoch(const struct activity *activity, const struct epoch *epoch,
			       double part, struct amount *amounts)
{
	const struct table *table = &activity->table;
	double usual = part * (double)table->sums->weight, period, deviation;
	struct span span = { .row = NO_ROW };

	for_each_slice(slice, epoch) {
		u32 row = activity->stack_rows[slice->stack];
		double excess;

		if (row == NO_ROW)
			continue;
		amount_add(&amounts[row], slice->samples, slice->weight);
		amount_add(&span.all_inside, slice->samples, slice->weight);
		excess = (double)amounts[row].weight - part * (double)table->rows[row].self->weight;
		if (excess > span.excess) {
			span.row = row;
			span.inside = amounts[row];
			span.excess = excess;
		}
	}
	for_each_slice(slice, epoch) {
		if (activity->stack_rows[slice->stack] != NO_ROW)
			amounts[activity->stack_rows[slice->stack]] = (struct amount){};
	}

	period = (double)table->sums->weight / (double)table->sums->samples;
	deviation = sqrt(period * max((double)span.inside.weight - span.excess, period));
	if (span.excess >= EXCESS_MIN * fmax(usual, (double)span.all_inside.weight) &&
	    span.excess >= DEVIATIONS_MIN * deviation)
		return span;
	span = (struct span){ .row = NO_ROW, .all_inside = span.all_inside };
	span.excess = usual - (double)span.all_inside.weight;
	if (span.excess < (1 - LULL_MAX) * usual || span.excess < DEVIATIONS_MIN * sqrt(period * usual))
		span.excess = 0;
	return span;
}

/* Not by weight, or the long phases of a run would hide a stall. */
static double strangeness(const struct span *span)
{
	return span->excess / ((double)span->all_inside.weight + (span->row == NO_ROW ? span->excess : 0));
}

static int most_unusual_first(const void *left, const void *right)
{
	const struct span *a = left, *b = right;

	return compare(strangeness(b), strangeness(a)) ?: compare(a->first, b->first);
}

struct span *activity_find_spans(const struct activity *activity, u32 *count)
{
	const struct timeline *timeline = &activity->table.model->profile.timeline;
	struct amount *amounts = xcalloc(activity->table.nr_rows + 1, sizeof(*amounts));
	struct span *spans = NULL, *last = NULL;
	u64 time = 0;

	*count = 0;
	for (u32 i = 0; i < timeline->nr_epochs; i++)
		time += timeline->epochs[i].end - timeline->epochs[i].start;
	for (u32 i = 0; activity->table.sums->weight && i < timeline->nr_epochs; i++) {
		const struct epoch *epoch = &timeline->epochs[i];
		struct span span = judge_epoch(activity, epoch,
					       (double)(epoch->end - epoch->start) / (double)time, amounts);

		if (span.excess <= 0)
			continue;
		if (!last || last->end != i || last->row != span.row) {
			last = array_push(spans, *count);
			*last = (struct span){ .first = i, .row = span.row };
		}
		last->end = i + 1;
		last->excess += span.excess;
		amount_add(&last->inside, span.inside.samples, span.inside.weight);
		amount_add(&last->all_inside, span.all_inside.samples, span.all_inside.weight);
	}
	free(amounts);
	if (spans)
		qsort(spans, *count, sizeof(*spans), most_unusual_first);
	return spans;
}
