// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "model/model.h"
#include "util/alloc.h"

static u32 inlined_function(struct model *model, u32 place, const char *name)
{
	struct frame_cache *cache = &model->frames;
	u32 image = model->profile.places[place].image;
	char *label = xasprintf("%s [inlined]", name);
	u32 hash = hash_mix(hash_string(label), image);

	hash_for_each_match(&cache->inlined_index, hash, i) {
		if (cache->inlined[i].image == image && !strcmp(cache->inlined[i].name, label)) {
			free(label);
			return FUNCTION_INLINED | i;
		}
	}
	hash_add(&cache->inlined_index, hash, cache->nr_inlined);
	*array_push(cache->inlined, cache->nr_inlined) = (struct function){
		.name = label, .linkage_name = name, .image = image, .place = place,
		.is_inlined = true,
	};
	return FUNCTION_INLINED | (cache->nr_inlined - 1);
}

static struct frame_run frames_at(struct model *model, u32 place)
{
	struct frame_cache *cache = &model->frames;
	struct source_frame sources[SOURCE_DEPTH_MAX];
	u32 depth, known;

	while (cache->nr_runs <= place)
		array_push(cache->runs, cache->nr_runs);
	if (cache->runs[place].count)
		return cache->runs[place];

	known = symbolizer_source(&model->symbolizer, place, sources);
	depth = known ?: 1;
	cache->runs[place].first = cache->nr_frames;
	for (u32 level = 0; level < depth; level++) {
		u32 function = model->place_functions[place];

		if (cache->own.is_wanted)
			level = own_level(&cache->own, sources, known, level);
		if (level < depth - 1)
			function = inlined_function(model, place, sources[level].function ?: "[unknown]");
		*array_push(cache->frames, cache->nr_frames) = (struct frame){ place, function, level };
		cache->runs[place].count++;
	}
	return cache->runs[place];
}

static struct frame *scratch_at(struct frame_cache *cache, u32 position)
{
	if (position == cache->scratch_size)
		return array_push(cache->scratch, cache->scratch_size);
	return &cache->scratch[position];
}

u32 model_unfold(struct model *model, const struct profile_stack *stack, u32 depth,
		 const struct frame **frames)
{
	const u32 *places = profile_frames(&model->profile, stack);
	struct frame_cache *cache = &model->frames;
	u32 count = 0;

	for (u32 i = 0; i < depth; i++) {
		struct frame_run run;

		if (!cache->inlines) {
			*scratch_at(cache, count++) =
				(struct frame){ places[i], model->place_functions[places[i]], 0 };
			continue;
		}
		run = frames_at(model, places[i]);
		for (u32 level = 0; level < run.count; level++)
			*scratch_at(cache, count++) = cache->frames[run.first + level];
	}
	*frames = cache->scratch;
	return count;
}

struct source_frame frame_source(struct model *model, const struct frame *frame)
{
	struct source_frame sources[SOURCE_DEPTH_MAX];
	unsigned int depth = symbolizer_source(&model->symbolizer, frame->place, sources);
	const struct own_code *own = &model->frames.own;
	const struct source_frame *source;

	if (depth <= frame->level)
		return (struct source_frame){};
	if (!own->is_wanted)
		return sources[frame->level];
	source = &sources[own_level(own, sources, depth, frame->level)];
	return is_stray_line(own, source) ? (struct source_frame){} : *source;
}

void frame_cache_free(struct frame_cache *cache)
{
	for (u32 i = 0; i < cache->nr_inlined; i++)
		free(cache->inlined[i].name);
	free(cache->inlined);
	free(cache->runs);
	free(cache->frames);
	free(cache->scratch);
	hash_free(&cache->inlined_index);
}
