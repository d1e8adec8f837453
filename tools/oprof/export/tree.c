// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "export/tree.h"
#include "util/alloc.h"

static u32 find_child(struct tree *tree, u32 parent, enum node_kind kind, u32 name, u32 image)
{
	struct node child = {
		.parent = parent, .depth = tree->nodes[parent].depth + 1,
		.name = name, .image = image, .kind = kind,
	};
	u32 hash = hash_mix(hash_mix(parent, name), image);

	hash_for_each_match(&tree->index, hash, i)
		if (tree->nodes[i].parent == parent && tree->nodes[i].name == name &&
		    tree->nodes[i].image == image)
			return i;
	hash_add(&tree->index, hash, tree->nr_nodes);
	*array_push(tree->nodes, tree->nr_nodes) = child;
	return tree->nr_nodes - 1;
}

static u32 add_context(struct tree *tree, const struct profile_context *context, bool is_late)
{
	struct names *names = &tree->names;
	u32 none = tree->nodes[0].image;
	u32 node = find_child(tree, 0, NODE_TASK, names_add(names, context->comm), none);

	if (is_late)
		return node;
	if (context->flags & OPROF_SAMPLE_THREAD)
		node = find_child(tree, node, NODE_TASK,
				  names_addf(names, "[tid:%u/%u]", context->pid, context->tid), none);
	if (context->flags & OPROF_SAMPLE_CPU)
		node = find_child(tree, node, NODE_TASK, names_addf(names, "[cpu:%u]", context->cpu),
				  none);
	if (context->flags & OPROF_SAMPLE_TRUNCATED)
		node = find_child(tree, node, NODE_TASK, names_add(names, "[truncated]"), none);
	return node;
}

static void add_stack(struct tree *tree, struct model *model, const struct profile_stack *stack)
{
	bool is_late = model_is_late(model, profile_frames(&model->profile, stack)[0]);
	u32 node = add_context(tree, model_context(model, stack), is_late);
	const struct frame *frames;

	for (u32 i = model_unfold(model, stack, stack->depth, &frames); i--;) {
		u32 name = names_add(&tree->names, model_function(model, frames[i].function)->name);
		u32 place = frames[i].place;

		node = find_child(tree, node, model_in_kernel(model, place) ? NODE_KERNEL : NODE_USER,
				  name, names_add(&tree->names,
						  image_short_name(model_image_at(model, place))));
	}

	amount_add(&tree->nodes[node].self, stack->samples, stack->weight);
	amount_add(&tree->nodes[0].total, stack->samples, stack->weight);
	for (; node; node = tree->nodes[node].parent)
		amount_add(&tree->nodes[node].total, stack->samples, stack->weight);
}

static int by_name(const void *left, const void *right, void *data)
{
	const struct tree *tree = data;
	const struct node *a = &tree->nodes[*(const u32 *)left], *b = &tree->nodes[*(const u32 *)right];
	char **texts = tree->names.texts;

	return compare(a->parent, b->parent) ?: strcmp(texts[a->name], texts[b->name]) ?:
	       strcmp(texts[a->image], texts[b->image]);
}

static void link_children(struct tree *tree)
{
	u32 count = tree->nr_nodes - 1, *order = xcalloc(count + 1, sizeof(*order));

	for (u32 i = 0; i < count; i++)
		order[i] = i + 1;
	qsort_r(order, count, sizeof(*order), by_name, tree);
	while (count--) {
		struct node *node = &tree->nodes[order[count]], *parent = &tree->nodes[node->parent];

		node->next_sibling = parent->first_child;
		parent->first_child = order[count];
	}
	free(order);
}

void tree_init(struct tree *tree, struct model *model, u32 event)
{
	const struct profile *profile = &model->profile;
	struct node *root;

	*tree = (struct tree){};
	root = array_push(tree->nodes, tree->nr_nodes);
	root->name = names_add(&tree->names, "all");
	root->image = names_add(&tree->names, "");

	for (u32 i = 0; i < profile->nr_stacks; i++) {
		const struct profile_stack *stack = &profile->stacks[i];

		if (stack->samples && model_context(model, stack)->event == event)
			add_stack(tree, model, stack);
	}
	link_children(tree);
}

void tree_free(struct tree *tree)
{
	free(tree->nodes);
	names_free(&tree->names);
	hash_free(&tree->index);
}

u32 tree_next(const struct tree *tree, u32 position)
{
	if (tree->nodes[position].first_child)
		return tree->nodes[position].first_child;
	while (position && !tree->nodes[position].next_sibling)
		position = tree->nodes[position].parent;
	return tree->nodes[position].next_sibling;
}
