// SPDX-License-Identifier: GPL-2.0
#include "recording/text_totals.h"
#include "util/alloc.h"
#include "util/error.h"

#define CAUSES "the text is damaged, or a reader of 'buffer' took samples"

struct sum {
	u64 samples, weight, late_weight;
};

/* By event, and then of all. To be freed. */
static struct sum *add_up(const struct text_rows *rows, u32 nr_events)
{
	struct sum *sums = xcalloc(nr_events + 1, sizeof(*sums));

	for (size_t i = 0; i < rows->count; i++) {
		const struct text_row *row = &rows->rows[i];
		struct sum *both[] = { &sums[row->event], &sums[nr_events] };

		for (size_t j = 0; j < ARRAY_SIZE(both); j++) {
			both[j]->samples += row->samples;
			both[j]->weight += row->weight;
			both[j]->late_weight += row->is_late ? row->weight : 0;
		}
	}
	return sums;
}

static u64 part_of(u64 samples, u64 weight, u64 whole)
{
	if (weight >= whole)
		return samples;
	return (u64)((double)weight / (double)whole * (double)(samples & INT64_MAX) + 0.5);
}

/* A late sample weighs any amount, so those are kept out of the mean. */
bool text_estimate_samples(struct text_rows *rows, const struct profile *status)
{
	struct sum *sums = add_up(rows, status->nr_events);
	u64 all_late = profile_stat(status, "late"), all_late_weight;
	bool is_exact = true;

	all_late_weight = sums[status->nr_events].late_weight;
	for (size_t i = 0; i < rows->count; i++) {
		struct text_row *row = &rows->rows[i];
		const struct profile_event *event = &status->events[row->event];
		u64 late_weight = min(sums[row->event].late_weight, event->weight);
		u64 late = late_weight ? part_of(all_late, late_weight, all_late_weight) : 0;
		u64 samples = event->samples - min(late, event->samples);
		u64 weight = event->weight - late_weight;

		if (row->is_late) {
			row->samples = part_of(all_late, row->weight, all_late_weight) ?: 1;
			is_exact &= row->weight == all_late_weight;
		} else if (event->count && weight == samples * event->count) {
			row->samples = row->weight / event->count;
		} else {
			row->samples = part_of(samples, row->weight, weight) ?: 1;
			is_exact = false;
		}
	}
	free(sums);
	return is_exact;
}

bool text_adds_up(const struct text_rows *rows, const struct profile *status, bool has_samples,
		  const char *name)
{
	struct sum *sums = add_up(rows, status->nr_events);
	bool all_agree = true;

	for (u32 i = 0; i < status->nr_events; i++) {
		const struct profile_event *event = &status->events[i];

		if (has_samples && event->samples && sums[i].samples != event->samples)
			pr_warn_limited("%s should have %llu samples of %s, but its rows have %llu: " CAUSES,
					name, event->samples, event->name, sums[i].samples);
		else if (event->weight && sums[i].weight != event->weight)
			pr_warn_limited("%s should have a weight of %llu for %s, but its rows have %llu: " CAUSES,
					name, event->weight, event->name, sums[i].weight);
		else
			continue;
		all_agree = false;
	}
	free(sums);
	return all_agree;
}
