/* SPDX-License-Identifier: GPL-2.0 */
/* A table's stacks, joined where they begin alike. */
#ifndef OPROF_MODEL_CALL_TREE_H
#define OPROF_MODEL_CALL_TREE_H

#include "model/calls.h"

/* The node above the roots, which has the whole tree's samples. As a link, it is none. */
#define CALL_TREE_TOP 0

/* One chain of calls. Links are positions, and children come heaviest first. */
struct call_tree_node {
	u32 row;
	u32 parent, first_child, next_sibling;
	u32 depth;		/* 1 for a root */
};

struct call_tree {
	const struct table *table;
	struct call_tree_node *nodes;
	u32 nr_nodes;

	/* private */
	struct amount *amounts;
	struct hash_index index;
};

/*
 * Children are the @side of their parent. A stack counts once: from its innermost
 * function that matches @pattern for callers, and from its outermost for callees.
 * A function that calls itself is one node. @table must have been filled with totals.
 */
void call_tree_init(struct call_tree *tree, struct table *table, enum side side, const char *pattern);
/* Links the nodes, but for those below @threshold percent in every column. */
void call_tree_link(struct call_tree *tree, double threshold);
void call_tree_free(struct call_tree *tree);

/* By column: the samples that have this chain, and those that fell in the node itself. */
static inline struct amount *call_tree_total(const struct call_tree *tree, u32 node)
{
	return &tree->amounts[(size_t)node * 2 * tree->table->nr_columns];
}

static inline struct amount *call_tree_self(const struct call_tree *tree, u32 node)
{
	return call_tree_total(tree, node) + tree->table->nr_columns;
}

/* Each node comes before its children. Starts from, and ends with, CALL_TREE_TOP. */
u32 call_tree_next(const struct call_tree *tree, u32 node);

#endif
