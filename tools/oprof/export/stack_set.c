// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "export/stack_set.h"
#include "util/alloc.h"
#include "util/escape.h"

const char *const frame_kind_names[NR_FRAME_KINDS] = {
	[FRAME_TASK] = "task", [FRAME_USER] = "user", [FRAME_KERNEL] = "kernel",
	[FRAME_IDLE] = "idle", [FRAME_LATE] = "late", [FRAME_BLOCKED] = "blocked",
	[FRAME_RUNNABLE] = "runnable",
};

void stack_set_init(struct stack_set *set)
{
	*set = (struct stack_set){};
	array_push(set->nodes, set->nr_nodes);
}

void stack_set_free(struct stack_set *set)
{
	free(set->frames);
	free(set->nodes);
	names_free(&set->names);
	hash_free(&set->label_index);
	hash_free(&set->function_index);
	hash_free(&set->node_index);
}

static u32 push_frame(struct stack_set *set, struct hash_index *index, u32 hash,
		      struct set_frame frame)
{
	hash_add(index, hash, set->nr_frames);
	*array_push(set->frames, set->nr_frames) = frame;
	return set->nr_frames - 1;
}

u32 stack_set_label(struct stack_set *set, enum frame_kind kind, const char *name,
		    const char *image)
{
	struct set_frame frame = { .name = names_add(&set->names, name), .kind = kind };
	u32 hash;

	frame.image = names_add(&set->names, image);
	hash = hash_mix(frame.name, frame.image);
	hash_for_each_match(&set->label_index, hash, i)
		if (set->frames[i].name == frame.name && set->frames[i].image == frame.image &&
		    set->frames[i].kind == kind)
			return i;
	return push_frame(set, &set->label_index, hash, frame);
}

enum frame_kind frame_kind_at(const struct model *model, u32 place)
{
	const struct profile_image *image = model_image_at(model, place);

	if (image_is_wait(image))
		return strcmp(image->name, PROFILE_BLOCKED) ? FRAME_RUNNABLE : FRAME_BLOCKED;
	if (image_is_late(image))
		return FRAME_LATE;
	return model_in_kernel(model, place) ? FRAME_KERNEL : FRAME_USER;
}

static u32 function_frame(struct stack_set *set, const struct model *model,
			  const struct frame *origin)
{
	struct set_frame frame = { .is_function = true, .function = origin->function };
	u32 hash = hash_mix(0, origin->function);

	hash_for_each_match(&set->function_index, hash, i)
		if (set->frames[i].function == origin->function)
			return i;
	frame.name = names_add(&set->names, model_function(model, origin->function)->name);
	frame.image = names_add(&set->names, image_short_name(model_image_at(model, origin->place)));
	frame.kind = frame_kind_at(model, origin->place);
	return push_frame(set, &set->function_index, hash, frame);
}

u32 stack_set_node(struct stack_set *set, u32 parent, u32 frame)
{
	u32 hash = hash_mix(hash_mix(0, parent), frame);

	hash_for_each_match(&set->node_index, hash, i)
		if (set->nodes[i].parent == parent && set->nodes[i].frame == frame)
			return i;
	hash_add(&set->node_index, hash, set->nr_nodes);
	*array_push(set->nodes, set->nr_nodes) = (struct set_node){ parent, frame };
	return set->nr_nodes - 1;
}

u32 stack_set_mark_cut(struct stack_set *set, const struct profile_context *context, u32 parent)
{
	if (!(context->flags & OPROF_SAMPLE_TRUNCATED))
		return parent;
	return stack_set_node(set, parent, stack_set_label(set, FRAME_TASK, "[truncated]", ""));
}

u32 stack_set_add(struct stack_set *set, struct model *model, const struct profile_stack *stack,
		  u32 parent)
{
	u32 node = stack_set_mark_cut(set, model_context(model, stack), parent);
	const struct frame *frames;

	for (u32 i = model_unfold(model, stack, stack->depth, &frames); i--;)
		node = stack_set_node(set, node, function_frame(set, model, &frames[i]));
	return node;
}

struct slice *whole_run_slices(const struct profile *profile)
{
	struct slice *slices = xcalloc(profile->nr_stacks + 1, sizeof(*slices));

	for (u32 i = 0; i < profile->nr_stacks; i++)
		slices[i] = (struct slice){ i, profile->stacks[i].samples, profile->stacks[i].weight };
	return slices;
}

void fputs_json_name(const char *name, FILE *out)
{
	char *shown = escape(name, "");

	fputs_json(shown, out);
	free(shown);
}
