// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "model/model.h"
#include "util/alloc.h"

#define POOL_THREADS_MIN	4
#define ABSENT			UINT32_MAX

static u32 position_of_event(const struct profile *profile, const char *name)
{
	for (u32 i = 0; i < profile->nr_events; i++)
		if (!strcmp(profile->events[i].name, name))
			return i;
	return ABSENT;
}

void waits_join_wall(struct profile *profile)
{
	u32 on = position_of_event(profile, "TIMER"), off = position_of_event(profile, PROFILE_OFF_CPU);
	struct profile_event *wall;

	if (on == ABSENT || off == ABSENT)
		return;
	wall = &profile->events[on];
	free(wall->name);
	wall->name = xstrdup(EVENT_WALL);
	wall->samples += profile->events[off].samples;
	wall->weight += profile->events[off].weight;
	wall->events = 0;

	for (u32 i = 0; i < profile->nr_contexts; i++) {
		u32 *event = &profile->contexts[i].event;

		*event = *event == off ? on : *event;
		*event -= *event > off;
	}
	profile_remove_event(profile, off);
}

static const struct profile_image *leaf_image(const struct profile *profile,
					      const struct profile_stack *stack)
{
	return &profile->images[profile->places[profile_frames(profile, stack)[0]].image];
}

static bool has_waits(const struct profile *profile)
{
	for (u32 i = 0; i < profile->nr_images; i++)
		if (image_is_wait(&profile->images[i]))
			return true;
	return false;
}

/* Stacks of one process with the same frames come together. */
static int by_process_and_frames(const void *left, const void *right, void *data)
{
	const struct profile *profile = data;
	const struct profile_stack *a = &profile->stacks[*(const u32 *)left];
	const struct profile_stack *b = &profile->stacks[*(const u32 *)right];
	u32 a_pid = profile->contexts[a->context].pid, b_pid = profile->contexts[b->context].pid;

	if (a_pid != b_pid)
		return a_pid < b_pid ? -1 : 1;
	if (a->depth != b->depth)
		return a->depth < b->depth ? -1 : 1;
	return memcmp(profile_frames(profile, a), profile_frames(profile, b), a->depth * sizeof(u32));
}

static void divide_weights(struct profile *profile, const u32 *divisors, struct idle_pools *idle)
{
	for (u32 i = 0; i < profile->nr_stacks; i++) {
		u64 kept = profile->stacks[i].weight / (divisors[i] ?: 1);

		idle->weight += profile->stacks[i].weight - kept;
		profile->stacks[i].weight = kept;
	}
	for (u32 i = 0; i < profile->timeline.nr_epochs; i++) {
		for_each_slice(slice, &profile->timeline.epochs[i]) {
			slice->weight /= divisors[slice->stack] ?: 1;
		}
	}
}

/* A pool is several threads of a process, each blocked in one place for half the time. */
struct idle_pools waits_shrink_pools(struct profile *profile, u64 duration)
{
	struct idle_pools idle = {};
	u32 *sleepers = NULL, count = 0, *divisors;

	if (!duration || !has_waits(profile))
		return idle;
	for (u32 i = 0; i < profile->nr_stacks; i++) {
		const struct profile_stack *stack = &profile->stacks[i];

		if (stack->weight >= duration / 2 && profile->contexts[stack->context].tid &&
		    !strcmp(leaf_image(profile, stack)->name, PROFILE_BLOCKED))
			*array_push(sleepers, count) = i;
	}
	if (!sleepers)
		return idle;
	qsort_r(sleepers, count, sizeof(*sleepers), by_process_and_frames, profile);

	divisors = xcalloc(profile->nr_stacks, sizeof(*divisors));
	for (u32 first = 0, end = 0; first < count; first = end) {
		while (end < count && !by_process_and_frames(&sleepers[first], &sleepers[end], profile))
			end++;
		if (end - first < POOL_THREADS_MIN)
			continue;
		for (u32 i = first; i < end; i++)
			divisors[sleepers[i]] = end - first;
		idle.pools++;
		idle.threads += end - first;
	}
	divide_weights(profile, divisors, &idle);
	free(divisors);
	free(sleepers);
	return idle;
}

/* How much a frame says of why its task waits. Every wait has those that say least. */
static int rank_frame(const struct model *model, u32 place)
{
	const char *name = model_function(model, model->place_functions[place])->name;
	const char *image = image_short_name(model_image_at(model, place));

	if (model_image_at(model, place)->kind == OPROF_IMAGE_UNKNOWN)
		return 0;
	if (model_in_kernel(model, place))
		return strstr(name, "schedule") ? 0 : 1;
	return fnmatch("@(libc.so*|libc-*|libpthread*|ld-*)", image, FNM_EXTMATCH) ? 3 : 2;
}

static u32 name_wait(struct model *model, u32 position)
{
	struct profile *profile = &model->profile;
	const struct profile_stack stack = profile->stacks[position];
	u32 places[PROFILE_DEPTH_MAX], waiter = 0;
	struct profile_place leaf;
	int best = 0;
	char *name;

	memcpy(places, profile_frames(profile, &stack), stack.depth * sizeof(*places));
	for (u32 i = 1; i < stack.depth; i++) {
		int rank = rank_frame(model, places[i]);

		waiter = rank > best ? places[i] : waiter;
		best = max(best, rank);
	}
	leaf = profile->places[places[0]];
	if (!best || leaf.symbol != PROFILE_NO_SYMBOL)
		return position;

	name = xasprintf("%s %s", model_function(model, model->place_functions[waiter])->name,
			 profile->images[leaf.image].name);
	leaf.symbol = profile_add_symbol(profile, name, 0);
	free(name);
	places[0] = profile_add_place(profile, leaf);
	return profile_move_counts(profile, position,
				   profile_add_stack(profile, stack.context, places, stack.depth));
}

void waits_name(struct model *model)
{
	struct profile *profile = &model->profile;
	u32 nr_stacks = profile->nr_stacks, *moved;

	if (!has_waits(profile))
		return;
	moved = xcalloc(nr_stacks + 1, sizeof(*moved));
	for (u32 i = 0; i < nr_stacks; i++) {
		const struct profile_stack *stack = &profile->stacks[i];

		moved[i] = stack->samples && image_is_wait(leaf_image(profile, stack)) ?
			   name_wait(model, i) : i;
	}
	timeline_redirect(&profile->timeline, moved);
	free(moved);
}
