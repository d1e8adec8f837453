// SPDX-License-Identifier: GPL-2.0
#include "util/alloc.h"
#include "util/clock.h"
#include "views/live.h"

/* Known stacks save finding their files and names again, but must not pile up for ever. */
#define KNOWN_FRAMES_MAX (1 << 22)

static void free_model(struct live *live)
{
	live->model.profile = (struct profile){};
	model_free(&live->model);
	free(live->stacks);
	live->stacks = NULL;
	live->nr_stacks = 0;
}

int live_open(struct live *live, const struct sampling *sampling)
{
	*live = (struct live){ .collector = collector_open(sampling) };
	model_init(&live->model, &(struct model_options){});
	if (!live->collector || collector_start(live->collector)) {
		live_close(live);
		return -1;
	}
	live->advanced_at = clock_ns(CLOCK_MONOTONIC);
	return 0;
}

void live_close(struct live *live)
{
	free_model(live);
	collector_close(live->collector);
}

int live_advance(struct live *live, bool accumulate)
{
	struct profile *profile = collector_profile(live->collector);
	u64 now = clock_ns(CLOCK_MONOTONIC);

	if (!accumulate && profile->nr_frames > KNOWN_FRAMES_MAX) {
		free_model(live);
		model_init(&live->model, &(struct model_options){});
		collector_clear(live->collector);
	}
	if (collector_update(live->collector))
		return -1;
	/* The model borrows the profile, and may add to it. */
	live->model.profile = *profile;
	model_resolve(&live->model);
	*profile = live->model.profile;

	for (u32 i = 0; i < profile->nr_stacks; i++) {
		struct profile_stack fresh = profile->stacks[i];

		if (i == live->nr_stacks)
			array_push(live->stacks, live->nr_stacks);
		if (accumulate) {
			fresh.samples += live->stacks[i].samples;
			fresh.weight += live->stacks[i].weight;
		}
		live->stacks[i] = fresh;
		profile->stacks[i].samples = 0;
		profile->stacks[i].weight = 0;
	}
	live->span = (accumulate ? live->span : 0) + now - live->advanced_at;
	live->advanced_at = now;
	return 0;
}

struct model *live_model(struct live *live)
{
	live->model.profile = *collector_profile(live->collector);
	live->model.profile.stacks = live->stacks;
	live->model.profile.nr_stacks = live->nr_stacks;
	return &live->model;
}
