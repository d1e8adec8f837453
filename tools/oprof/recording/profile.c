// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "recording/fields.h"
#include "recording/profile.h"
#include "util/alloc.h"

u32 profile_add_event(struct profile *profile, const char *name)
{
	u32 hash = hash_string(name);

	hash_for_each_match(&profile->event_index, hash, i)
		if (!strcmp(profile->events[i].name, name))
			return i;
	hash_add(&profile->event_index, hash, profile->nr_events);
	array_push(profile->events, profile->nr_events)->name = xstrdup(name);
	return profile->nr_events - 1;
}

u32 profile_add_stat(struct profile *profile, const char *name)
{
	u32 hash = hash_string(name);

	hash_for_each_match(&profile->stat_index, hash, i)
		if (!strcmp(profile->stats[i].name, name))
			return i;
	hash_add(&profile->stat_index, hash, profile->nr_stats);
	array_push(profile->stats, profile->nr_stats)->name = xstrdup(name);
	return profile->nr_stats - 1;
}

u64 profile_stat(const struct profile *profile, const char *name)
{
	for (u32 i = 0; i < profile->nr_stats; i++)
		if (!strcmp(profile->stats[i].name, name))
			return profile->stats[i].value;
	return 0;
}

void profile_merge_status(struct profile *profile, const struct profile *part)
{
	fields_merge(system_fields, &profile->system, &part->system);
	for (u32 i = 0; i < part->nr_events; i++) {
		u32 event = profile_add_event(profile, part->events[i].name);

		fields_merge(event_fields, &profile->events[event], &part->events[i]);
	}
	for (u32 i = 0; i < part->nr_stats; i++) {
		u32 stat = profile_add_stat(profile, part->stats[i].name);

		profile->stats[stat].value += part->stats[i].value;
	}
}

bool image_is_late(const struct profile_image *image)
{
	return image->kind == OPROF_IMAGE_UNKNOWN && !strcmp(image->name, PROFILE_LATE);
}

bool image_is_wait(const struct profile_image *image)
{
	return image->kind == OPROF_IMAGE_UNKNOWN &&
	       (!strcmp(image->name, PROFILE_BLOCKED) || !strcmp(image->name, PROFILE_RUNNABLE));
}

static bool same_image(const struct profile_image *a, const struct profile_image *b)
{
	if (a->kind != b->kind || a->pid != b->pid || strcmp(a->name, b->name) != 0 ||
	    a->build_id_size != b->build_id_size || a->file_size != b->file_size)
		return false;
	if (a->build_id_size)
		return !memcmp(a->build_id, b->build_id, a->build_id_size);
	return a->mtime_sec == b->mtime_sec && a->mtime_nsec == b->mtime_nsec;
}

u32 profile_add_image(struct profile *profile, const struct profile_image *image)
{
	u32 hash = hash_mix(hash_string(image->name), image->build_id_size ?
			    hash_bytes(image->build_id, image->build_id_size) :
			    (u64)image->mtime_sec ^ image->mtime_nsec);
	struct profile_image *copy;

	hash_for_each_match(&profile->image_index, hash, i)
		if (same_image(&profile->images[i], image))
			return i;
	hash_add(&profile->image_index, hash, profile->nr_images);
	copy = array_push(profile->images, profile->nr_images);
	*copy = *image;
	copy->name = xstrdup(image->name);
	return profile->nr_images - 1;
}

u32 profile_add_symbol(struct profile *profile, const char *name, u32 length)
{
	u32 hash = hash_mix(hash_string(name), length);

	hash_for_each_match(&profile->symbol_index, hash, i)
		if (profile->symbols[i].length == length && !strcmp(profile->symbols[i].name, name))
			return i;
	hash_add(&profile->symbol_index, hash, profile->nr_symbols);
	*array_push(profile->symbols, profile->nr_symbols) =
		(struct profile_symbol){ xstrdup(name), length };
	return profile->nr_symbols - 1;
}

static inline u32 push_place(struct profile *profile, struct profile_place place)
{
	u32 position = profile->nr_places++;

	profile->places = array_make_room(profile->places, position, sizeof(place));
	profile->first_stacks = array_make_room(profile->first_stacks, position, sizeof(u32));
	profile->places[position] = place;
	profile->first_stacks[position] = 0;
	return position;
}

u32 profile_push_place(struct profile *profile, struct profile_place place)
{
	return push_place(profile, place);
}

static inline u32 hash_place(struct profile_place place)
{
	return hash_mix(place.image ^ place.symbol << 12, place.offset);
}

static __out_of_line void index_pushed_places(struct profile *profile)
{
	for (u32 i = profile->place_index.used; i < profile->nr_places; i++)
		hash_add(&profile->place_index, hash_place(profile->places[i]), i);
}

u32 profile_add_place(struct profile *profile, struct profile_place place)
{
	u32 hash = hash_place(place);

	if (profile->place_index.used < profile->nr_places)
		index_pushed_places(profile);
	hash_for_each_match(&profile->place_index, hash, i) {
		const struct profile_place *known = &profile->places[i];

		if (known->offset == place.offset && known->image == place.image &&
		    known->symbol == place.symbol)
			return i;
	}
	hash_add(&profile->place_index, hash, profile->nr_places);
	return push_place(profile, place);
}

u32 profile_add_context(struct profile *profile, const struct profile_context *context)
{
	struct profile_context clean = { .event = context->event, .flags = context->flags };
	u32 hash;

	memcpy(clean.comm, context->comm, strnlen(context->comm, sizeof(clean.comm) - 1));
	if (clean.flags & OPROF_SAMPLE_CPU)
		clean.cpu = context->cpu;
	else
		clean.cgroup = context->cgroup;
	if (context_has_thread(context)) {
		clean.pid = context->pid;
		clean.tid = context->tid;
	}

	hash = hash_bytes(&clean, sizeof(clean));
	hash_for_each_match(&profile->context_index, hash, i)
		if (!memcmp(&profile->contexts[i], &clean, sizeof(clean)))
			return i;
	hash_add(&profile->context_index, hash, profile->nr_contexts);
	*array_push(profile->contexts, profile->nr_contexts) = clean;
	return profile->nr_contexts - 1;
}

static inline bool same_stack(const struct profile *profile, u32 position, u32 context,
			      const u32 *places, u32 depth)
{
	const struct profile_stack *stack = &profile->stacks[position];

	return stack->context == context && stack->depth == depth &&
	       !memcmp(profile_frames(profile, stack), places, depth * sizeof(*places));
}

static inline u32 push_stack(struct profile *profile, u32 context, const u32 *places, u32 depth)
{
	u32 position = profile->nr_stacks++;

	profile->stacks = array_make_room(profile->stacks, position, sizeof(*profile->stacks));
	profile->stacks[position] = (struct profile_stack){
		.context = context,
		.depth = depth,
		.first_frame = profile->nr_frames,
	};
	for (u32 i = 0; i < depth; i++)
		*array_push(profile->frames, profile->nr_frames) = places[i];
	return position;
}

static __out_of_line u32 add_later_stack(struct profile *profile, u32 context, const u32 *places,
					 u32 depth)
{
	u32 hash = context, first = profile->first_stacks[places[0]] - 1;

	if (same_stack(profile, first, context, places, depth))
		return first;

	for (u32 i = 0; i < depth; i++)
		hash = hash_mix(hash, places[i]);
	hash_for_each_match(&profile->stack_index, hash, i)
		if (same_stack(profile, i, context, places, depth))
			return i;
	hash_add(&profile->stack_index, hash, profile->nr_stacks);
	return push_stack(profile, context, places, depth);
}

u32 profile_add_stack(struct profile *profile, u32 context, const u32 *places, u32 depth)
{
	u32 *first = &profile->first_stacks[places[0]];

	if (!*first) {
		*first = profile->nr_stacks + 1;
		return push_stack(profile, context, places, depth);
	}
	if (depth == 1 && profile->stacks[*first - 1].depth == 1 &&
	    profile->stacks[*first - 1].context == context)
		return *first - 1;
	return add_later_stack(profile, context, places, depth);
}

u32 profile_move_counts(struct profile *profile, u32 from, u32 to)
{
	struct profile_stack moved = profile->stacks[from];

	profile->stacks[from].samples = 0;
	profile->stacks[from].weight = 0;
	profile->stacks[to].samples += moved.samples;
	profile->stacks[to].weight += moved.weight;
	return to;
}

void profile_remove_event(struct profile *profile, u32 event)
{
	fields_free(event_fields, &profile->events[event]);
	memmove(&profile->events[event], &profile->events[event + 1],
		(--profile->nr_events - event) * sizeof(*profile->events));
	hash_free(&profile->event_index);
	for (u32 i = 0; i < profile->nr_events; i++)
		hash_add(&profile->event_index, hash_string(profile->events[i].name), i);
}

void profile_free(struct profile *profile)
{
	fields_free(system_fields, &profile->system);
	for (u32 i = 0; i < profile->nr_events; i++)
		fields_free(event_fields, &profile->events[i]);
	for (u32 i = 0; i < profile->nr_stats; i++)
		free(profile->stats[i].name);
	for (u32 i = 0; i < profile->nr_images; i++)
		free(profile->images[i].name);
	for (u32 i = 0; i < profile->nr_symbols; i++)
		free(profile->symbols[i].name);
	for (u32 i = 0; i < profile->nr_directories; i++)
		free(profile->directories[i]);

	free(profile->events);
	free(profile->stats);
	free(profile->images);
	free(profile->symbols);
	free(profile->places);
	free(profile->contexts);
	free(profile->stacks);
	free(profile->frames);
	free(profile->first_stacks);
	free(profile->directories);
	timeline_free(&profile->timeline);

	hash_free(&profile->event_index);
	hash_free(&profile->stat_index);
	hash_free(&profile->image_index);
	hash_free(&profile->symbol_index);
	hash_free(&profile->place_index);
	hash_free(&profile->context_index);
	hash_free(&profile->stack_index);
	*profile = (struct profile){};
}
