// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "model/select.h"
#include "model/call_tree.h"
#include "util/alloc.h"

static u32 add_node(struct call_tree *tree, struct call_tree_node node)
{
	size_t size = 2 * sizeof(*tree->amounts) * (tree->table->nr_columns ?: 1);

	tree->amounts = array_make_room(tree->amounts, tree->nr_nodes, size);
	memset(call_tree_total(tree, tree->nr_nodes), 0, size);
	*array_push(tree->nodes, tree->nr_nodes) = node;
	return tree->nr_nodes - 1;
}

static u32 find_child(struct call_tree *tree, u32 parent, u32 row)
{
	u32 hash = hash_mix(0, (u64)row << 32 | parent);

	if (parent != CALL_TREE_TOP && tree->nodes[parent].row == row)
		return parent;
	hash_for_each_match(&tree->index, hash, i)
		if (tree->nodes[i].parent == parent && tree->nodes[i].row == row)
			return i;
	hash_add(&tree->index, hash, tree->nr_nodes);
	return add_node(tree, (struct call_tree_node){
		.row = row, .parent = parent, .depth = tree->nodes[parent].depth + 1,
	});
}

static void add_stack(struct call_tree *tree, struct table *table, const struct profile_stack *stack,
		      enum side side, const bool *is_root)
{
	u32 column = table_column(table, stack), node = CALL_TREE_TOP, depth;
	const struct frame *frames;

	if (column == NO_COLUMN)
		return;
	depth = model_unfold(table->model, stack, stack->depth, &frames);
	for (u32 step = 0; step < depth; step++) {
		u32 level = side == CALLER ? step : depth - 1 - step, parent = node;
		u32 row = table_find(table, stack, &frames[level]);

		if (node == CALL_TREE_TOP && !is_root[row])
			continue;
		if (node == CALL_TREE_TOP)
			amount_add(&call_tree_total(tree, CALL_TREE_TOP)[column], stack->samples, stack->weight);
		node = find_child(tree, parent, row);
		if (node != parent)
			amount_add(&call_tree_total(tree, node)[column], stack->samples, stack->weight);
		if (!level)
			amount_add(&call_tree_self(tree, node)[column], stack->samples, stack->weight);
	}
}

static int heaviest_first(const void *left, const void *right, void *data)
{
	u32 a = *(const u32 *)left, b = *(const u32 *)right;
	const struct call_tree *tree = data;
	const struct table *table = tree->table;

	return compare(tree->nodes[a].parent, tree->nodes[b].parent) ?:
	       amounts_compare(call_tree_total(tree, a), call_tree_total(tree, b), table->nr_columns) ?:
	       row_compare_labels(table, &table->rows[tree->nodes[a].row],
				  &table->rows[tree->nodes[b].row]);
}

static bool reaches(const struct call_tree *tree, u32 node, double threshold)
{
	for (u32 i = 0; i < tree->table->nr_columns; i++)
		if (table_share(tree->table, call_tree_total(tree, node), i) >= threshold)
			return true;
	return false;
}

void call_tree_link(struct call_tree *tree, double threshold)
{
	u32 *order = xcalloc(tree->nr_nodes, sizeof(*order)), count = 0;

	for (u32 i = 0; i < tree->nr_nodes; i++) {
		tree->nodes[i].first_child = CALL_TREE_TOP;
		if (i != CALL_TREE_TOP && reaches(tree, i, threshold))
			order[count++] = i;
	}
	qsort_r(order, count, sizeof(*order), heaviest_first, tree);
	while (count--) {
		struct call_tree_node *node = &tree->nodes[order[count]];

		node->next_sibling = tree->nodes[node->parent].first_child;
		tree->nodes[node->parent].first_child = order[count];
	}
	free(order);
}

void call_tree_init(struct call_tree *tree, struct table *table, enum side side, const char *pattern)
{
	const struct profile *profile = &table->model->profile;
	bool *is_root = xcalloc(table->nr_rows + 1, sizeof(*is_root));

	for (u32 i = 0; i < table->nr_rows; i++)
		is_root[i] = function_matches(pattern, model_function(table->model,
								      table->rows[i].values[KEY_FUNCTION]));
	*tree = (struct call_tree){ .table = table };
	add_node(tree, (struct call_tree_node){});
	for (u32 i = 0; i < profile->nr_stacks; i++)
		add_stack(tree, table, &profile->stacks[i], side, is_root);
	hash_free(&tree->index);
	free(is_root);
}

u32 call_tree_next(const struct call_tree *tree, u32 node)
{
	if (tree->nodes[node].first_child)
		return tree->nodes[node].first_child;
	while (node != CALL_TREE_TOP && !tree->nodes[node].next_sibling)
		node = tree->nodes[node].parent;
	return tree->nodes[node].next_sibling;
}

void call_tree_free(struct call_tree *tree)
{
	free(tree->nodes);
	free(tree->amounts);
}
