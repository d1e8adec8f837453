// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "export/lanes.h"
#include "util/alloc.h"
#include "views/header.h"

/* Where a stack goes. Node 0 is nowhere. */
struct target {
	u32 lane, node;
};

static void find_epochs(struct lanes *lanes, const struct model *model)
{
	const struct profile *profile = &model->profile;

	for (u32 i = 0; i < profile->timeline.nr_epochs; i++) {
		struct epoch *epoch = array_push(lanes->epochs, lanes->nr_epochs);

		*epoch = profile->timeline.epochs[i];
		epoch->start -= model->time.origin;
		epoch->end -= model->time.origin;
	}
	if (lanes->nr_epochs)
		return;
	lanes->whole_run = whole_run_slices(profile);
	*array_push(lanes->epochs, lanes->nr_epochs) = (struct epoch){
		.end = profile_duration(profile) ?: NSEC_PER_SEC,
		.slices = lanes->whole_run, .nr_slices = profile->nr_stacks,
	};
}

static u32 find_lane(struct lanes *lanes, const struct profile_context *context, bool is_late)
{
	struct lane lane = { .comm = context->comm, .event = context->event, .set = lanes->shared };
	u32 hash;

	if (lanes->merges_threads) {
		lane.comm = "All threads";
	} else if (!is_late && context_has_thread(context)) {
		lane.has_thread = true;
		lane.pid = context->pid;
		lane.tid = context->tid;
	}
	hash = hash_mix(hash_mix(hash_string(lane.comm), lane.event), lane.tid);
	hash_for_each_match(&lanes->index, hash, i) {
		const struct lane *other = &lanes->lanes[i];

		if (other->event == lane.event && other->pid == lane.pid && other->tid == lane.tid &&
		    !strcmp(other->comm, lane.comm))
			return i;
	}
	if (!lane.set) {
		lane.set = xmalloc(sizeof(*lane.set));
		stack_set_init(lane.set);
	}
	hash_add(&lanes->index, hash, lanes->count);
	*array_push(lanes->lanes, lanes->count) = lane;
	return lanes->count - 1;
}

static u32 event_rank(const struct export *export, u32 event)
{
	u32 rank = 0;

	while (rank < export->nr_events && export->events[rank] != event)
		rank++;
	return rank;
}

static struct target *find_targets(struct lanes *lanes, const struct export *export)
{
	struct model *model = export->model;
	struct target *targets = xcalloc(model->profile.nr_stacks + 1, sizeof(*targets));

	for (u32 i = 0; i < model->profile.nr_stacks; i++) {
		const struct profile_stack *stack = &model->profile.stacks[i];
		const struct profile_context *context = model_context(model, stack);
		bool is_late = model_is_late(model, profile_frames(&model->profile, stack)[0]);

		if (!stack->samples || event_rank(export, context->event) == export->nr_events)
			continue;
		targets[i].lane = find_lane(lanes, context, is_late);
		targets[i].node = stack_set_add(lanes->lanes[targets[i].lane].set, model, stack, 0);
	}
	return targets;
}

static void add_spans(struct lanes *lanes, const struct target *targets, u32 epoch)
{
	for_each_slice(slice, &lanes->epochs[epoch]) {
		struct target target = targets[slice->stack];
		struct lane *lane;

		if (!target.node)
			continue;
		lane = &lanes->lanes[target.lane];
		*array_push(lane->spans, lane->nr_spans) =
			(struct span){ epoch, target.node, { slice->samples, slice->weight } };
		amount_add(&lane->sum, slice->samples, slice->weight);
	}
}

/* By node: its place in a walk of the tree that takes parents first. To be freed. */
static u32 *walk_order(const struct stack_set *set)
{
	u32 *order = xcalloc(set->nr_nodes, sizeof(*order));
	u32 *below = xcalloc(set->nr_nodes, sizeof(*below));

	for (u32 i = set->nr_nodes; --i;) {
		order[i] = below[set->nodes[i].parent] + 1;
		below[set->nodes[i].parent] += below[i] + 1;
	}
	for (u32 i = 1; i < set->nr_nodes; i++)
		order[i] += order[set->nodes[i].parent];
	free(below);
	return order;
}

static int by_epoch_and_walk(const void *left, const void *right, void *data)
{
	const struct span *a = left, *b = right;
	const u32 *order = data;

	return compare(a->epoch, b->epoch) ?: compare(order[a->node], order[b->node]);
}

/* Stacks that differ only within their functions become one span. */
static void arrange_spans(struct lane *lane, u32 *order)
{
	struct span *last = lane->spans;

	if (!last)
		return;
	qsort_r(lane->spans, lane->nr_spans, sizeof(*lane->spans), by_epoch_and_walk, order);
	for (const struct span *span = last + 1; span < lane->spans + lane->nr_spans; span++) {
		if (by_epoch_and_walk(last, span, order))
			*++last = *span;
		else
			amount_add(&last->amount, span->amount.samples, span->amount.weight);
	}
	lane->nr_spans = last + 1 - lane->spans;
}

u32 lane_epoch_end(const struct lane *lane, u32 first, u64 *weight)
{
	u32 end = first;

	for (*weight = 0; end < lane->nr_spans && lane->spans[end].epoch == lane->spans[first].epoch;)
		*weight += lane->spans[end++].amount.weight;
	return end;
}

/* It goes by weight and not by rate, so that a sliver of an epoch cannot set the scale. */
static double fitting_scale(const struct lanes *lanes, u32 event)
{
	u64 heaviest = 1, length = 1, weight;

	for (const struct lane *lane = lanes->lanes; lane < lanes->lanes + lanes->count; lane++) {
		for (u32 i = 0; lane->event == event && i < lane->nr_spans;) {
			const struct epoch *epoch = &lanes->epochs[lane->spans[i].epoch];

			i = lane_epoch_end(lane, i, &weight);
			if (weight >= heaviest) {
				heaviest = weight;
				length = epoch->end - epoch->start;
			}
		}
	}
	return (double)length / (double)heaviest;
}

static int by_event_and_weight(const void *left, const void *right, void *export)
{
	const struct lane *a = left, *b = right;

	return compare(event_rank(export, a->event), event_rank(export, b->event)) ?:
	       compare(b->sum.weight, a->sum.weight) ?: compare(a->tid, b->tid) ?:
	       strcmp(a->comm, b->comm);
}

void lanes_fill(struct lanes *lanes, const struct export *export)
{
	struct target *targets;
	u32 *order = NULL;

	find_epochs(lanes, export->model);
	targets = find_targets(lanes, export);
	for (u32 i = 0; i < lanes->nr_epochs; i++)
		add_spans(lanes, targets, i);
	free(targets);
	if (!lanes->lanes)
		return;

	for (u32 i = 0; i < lanes->count; i++) {
		if (!order || !lanes->shared) {
			free(order);
			order = walk_order(lanes->lanes[i].set);
		}
		arrange_spans(&lanes->lanes[i], order);
	}
	free(order);
	qsort_r(lanes->lanes, lanes->count, sizeof(*lanes->lanes), by_event_and_weight, (void *)export);
	for (struct lane *lane = lanes->lanes; lane < lanes->lanes + lanes->count; lane++) {
		if (event_counts_time(&export->model->profile.events[lane->event]))
			lane->ns_per_weight = 1;
		else if (lane > lanes->lanes && lane[-1].event == lane->event)
			lane->ns_per_weight = lane[-1].ns_per_weight;
		else
			lane->ns_per_weight = fitting_scale(lanes, lane->event);
	}
}

void lanes_free(struct lanes *lanes)
{
	for (u32 i = 0; i < lanes->count; i++) {
		free(lanes->lanes[i].spans);
		if (lanes->shared)
			continue;
		stack_set_free(lanes->lanes[i].set);
		free(lanes->lanes[i].set);
	}
	free(lanes->lanes);
	free(lanes->epochs);
	free(lanes->whole_run);
	hash_free(&lanes->index);
}
