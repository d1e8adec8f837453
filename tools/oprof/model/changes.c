// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <string.h>

#include "model/changes.h"
#include "util/alloc.h"

/* The part of a function's change that one call must have, to be its cause. */
#define CAUSE_PART	(2.0 / 3)

struct cause {
	const struct pair_call *call;	/* or NULL */
	u32 chain;			/* the start of the one that it was ranked in, plus one */
};

double weight_change(const struct pairs *pairs, const struct amount amounts[NR_AGES])
{
	return (double)amounts[NEW].weight - (double)amounts[OLD].weight * pairs->old_scale;
}

static double mean_period(const struct pairs *pairs, enum age age)
{
	return (double)pairs->sums[age].weight / (double)(pairs->sums[age].samples ?: 1);
}

/* Two Poisson counts: a weight's variance is that weight times the period. */
bool weight_change_is_noise(const struct pairs *pairs, const struct amount amounts[NR_AGES])
{
	double mean = ((double)amounts[OLD].weight * pairs->old_scale + (double)amounts[NEW].weight) / 2;
	double periods = mean_period(pairs, OLD) * pairs->old_scale + mean_period(pairs, NEW);

	return !(fabs(weight_change(pairs, amounts)) > NOISE_ERRORS * sqrt(mean * periods));
}

/* If a callee came, went or changed its arguments, then it is the caller that was edited. */
static struct cause *find_causes(const struct pairs *pairs)
{
	struct cause *causes = xcalloc(pairs->count + 1, sizeof(*causes));

	for (u32 i = 0; i < pairs->nr_calls; i++) {
		const struct pair_call *call = &pairs->calls[i], *best = causes[call->caller].call;
		const struct amount *caller = pairs->pairs[call->caller].amounts;
		double change = weight_change(pairs, call->amounts);

		if (!call->amounts[OLD].samples || !call->amounts[NEW].samples ||
		    pairs->pairs[call->callee].is_loose || weight_change_is_noise(pairs, caller) ||
		    change / weight_change(pairs, caller) < CAUSE_PART)
			continue;
		if (!best || fabs(change) > fabs(weight_change(pairs, best->amounts)))
			causes[call->caller].call = call;
	}
	return causes;
}

/* Ranks @first and the chain of its causes, from the far end. @chain has room for all pairs. */
static void rank_chain(struct pairs *pairs, struct cause *causes, u32 first, u32 *chain)
{
	u32 length = 0, at;

	for (at = first; !causes[at].chain && causes[at].call; at = causes[at].call->callee) {
		causes[at].chain = first + 1;
		chain[length++] = at;
	}
	/* Recursion leads in a circle, whose last member keeps its own place. */
	if (causes[at].chain == first + 1)
		length--;
	while (length--) {
		struct pair *pair = &pairs->pairs[chain[length]];
		const struct pair *cause = &pairs->pairs[causes[chain[length]].call->callee];

		if (cause->rank <= pair->rank) {
			pair->rank = cause->rank;
			pair->steps_to_cause = cause->steps_to_cause + 1;
		}
	}
}

static int by_rank(const void *left, const void *right)
{
	const struct pair *a = left, *b = right;

	return compare(b->rank, a->rank) ?: compare(a->steps_to_cause, b->steps_to_cause) ?:
	       compare(b->amounts[NEW].weight, a->amounts[NEW].weight) ?:
	       memcmp(a->labels, b->labels, sizeof(a->labels));
}

void pairs_sort_by_weight_change(struct pairs *pairs)
{
	u32 *chain = xcalloc(pairs->count + 1, sizeof(*chain));
	struct cause *causes = find_causes(pairs);

	for (u32 i = 0; i < pairs->count; i++)
		pairs->pairs[i].rank = fabs(weight_change(pairs, pairs->pairs[i].amounts));
	for (u32 i = 0; i < pairs->count; i++)
		rank_chain(pairs, causes, i, chain);
	qsort(pairs->pairs, pairs->count, sizeof(*pairs->pairs), by_rank);
	free(causes);
	free(chain);
}
