// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>

#include "model/model.h"
#include "symbols/jit_code.h"
#include "util/alloc.h"

/* What becomes of a place in a stack. */
struct role {
	u8 levels;		/* it stands for that many inlined frames; or 0 */
	bool is_program;	/* in a function of the runtime's language */
	bool is_hidden;		/* where there is one of those */
	bool ends_stack;	/* what seem to be its callers are not */
};

struct reshaped {
	u32 places[PROFILE_DEPTH_MAX];
	u32 depth;
	bool is_cut, is_changed;
};

static bool hides_image(const struct profile_image *image, enum runtime_frames choice)
{
	static const struct {
		const char *pattern;
		bool interprets;
	} runtimes[] = {
		{ "python", true }, { "python3*", true }, { "libpython3*", true },
		{ "node", false }, { "nodejs", false }, { "libnode.so*", false },
		{ "java", false }, { "libjli.so", false }, { "libjvm.so", false },
		{ "dotnet", false }, { "libhost*.so", false }, { "libcoreclr.so", false },
		{ "libclrjit.so", false },
	};

	for (size_t i = 0; choice != RUNTIME_FRAMES_SHOW && i < ARRAY_SIZE(runtimes); i++)
		if (image->kind == OPROF_IMAGE_FILE &&
		    !fnmatch(runtimes[i].pattern, image_short_name(image), 0))
			return runtimes[i].interprets || choice == RUNTIME_FRAMES_HIDE;
	return false;
}

static struct role role_of(struct model *model, u32 place, const bool *hidden_images)
{
	const struct function *function = model_function(model, model->place_functions[place]);
	const struct jit_code *code = symbolizer_jit_code(&model->symbolizer, place);
	const struct profile_place *where = &model->profile.places[place];
	struct role role = { .is_program = function->is_program, .is_hidden = hidden_images[where->image] };
	struct source_frame frames[SOURCE_DEPTH_MAX];

	/* From 3.13 on, a frame without a file runs after each __init__(). */
	if (model_image_at(model, place)->kind == OPROF_IMAGE_PYTHON && function->linkage_name)
		role.is_hidden = function->linkage_name[0] == ':';
	if (function->is_jit && !function->is_program)
		role.is_hidden = model->runtime_frames == RUNTIME_FRAMES_HIDE;
	if (code && where->symbol == PROFILE_NO_SYMBOL) {
		unsigned int depth = jit_code_source(code, where->offset, frames);

		role.levels = depth > 1 ? depth : 0;
		role.ends_stack = code->body->flags & JITDUMP_NO_CALLERS;
	}
	return role;
}

static void add_place(struct reshaped *stack, u32 place)
{
	if (stack->depth < ARRAY_SIZE(stack->places))
		stack->places[stack->depth++] = place;
	else
		stack->is_cut = true;
}

static void reshape(struct profile *profile, const struct profile_stack *stack,
		    const struct role *roles, struct reshaped *to)
{
	const u32 *places = profile_frames(profile, stack);
	bool was_cut = profile->contexts[stack->context].flags & OPROF_SAMPLE_TRUNCATED;
	bool has_program = false;

	for (u32 i = 0; i < stack->depth; i++)
		has_program |= roles[places[i]].is_program && !roles[places[i]].is_hidden;
	for (u32 i = 0; i < stack->depth && !to->is_cut; i++) {
		struct profile_place place = profile->places[places[i]];
		const struct role *role = &roles[places[i]];
		bool is_last = i == stack->depth - 1;

		/* The last frame of a stack that is cut tells why. */
		if (role->is_hidden && has_program && !(was_cut && is_last)) {
			to->is_changed = true;
			continue;
		}
		for (place.symbol = 0; place.symbol < role->levels; place.symbol++)
			add_place(to, profile_add_place(profile, place));
		if (!role->levels)
			add_place(to, places[i]);
		to->is_cut |= role->ends_stack && !is_last;
		to->is_changed |= role->levels || to->is_cut;
	}
}

static u32 move_counts(struct profile *profile, u32 from, const struct reshaped *reshaped)
{
	struct profile_context context = profile->contexts[profile->stacks[from].context];
	u32 to;

	context.flags |= reshaped->is_cut ? OPROF_SAMPLE_TRUNCATED : 0;
	to = profile_add_stack(profile, profile_add_context(profile, &context), reshaped->places,
			       reshaped->depth);
	return profile_move_counts(profile, from, to);
}

static bool has_runtime(const struct profile *profile)
{
	for (u32 i = 0; i < profile->nr_images; i++)
		if (profile->images[i].kind == OPROF_IMAGE_ANON ||
		    profile->images[i].kind == OPROF_IMAGE_PYTHON)
			return true;
	return false;
}

void model_reshape_stacks(struct model *model)
{
	struct profile *profile = &model->profile;
	u32 nr_stacks = profile->nr_stacks, *moved;
	struct reshaped reshaped;
	bool *hidden_images;
	struct role *roles;

	if (!has_runtime(profile))
		return;
	hidden_images = xcalloc(profile->nr_images, sizeof(*hidden_images));
	for (u32 i = 0; i < profile->nr_images; i++)
		hidden_images[i] = hides_image(&profile->images[i], model->runtime_frames);
	roles = xcalloc(profile->nr_places + 1, sizeof(*roles));
	for (u32 i = 0; i < profile->nr_places; i++)
		roles[i] = role_of(model, i, hidden_images);

	moved = xcalloc(nr_stacks + 1, sizeof(*moved));
	for (u32 i = 0; i < nr_stacks; i++) {
		moved[i] = i;
		if (!profile->stacks[i].samples && !profile->stacks[i].weight)
			continue;
		reshaped.depth = 0;
		reshaped.is_cut = false;
		reshaped.is_changed = false;
		reshape(profile, &profile->stacks[i], roles, &reshaped);
		if (reshaped.is_changed)
			moved[i] = move_counts(profile, i, &reshaped);
	}
	timeline_redirect(&profile->timeline, moved);
	free(moved);
	free(roles);
	free(hidden_images);
}
