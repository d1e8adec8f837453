/* SPDX-License-Identifier: GPL-2.0 */
/* One event's stacks, merged from the outermost frame inwards. */
#ifndef OPROF_EXPORT_TREE_H
#define OPROF_EXPORT_TREE_H

#include "model/table.h"

enum node_kind { NODE_TASK, NODE_USER, NODE_KERNEL };

/* Positions are in the tree's nodes; the root is at 0, so that also stands for none. */
struct node {
	u32 parent, first_child, next_sibling;
	u32 depth;
	u32 name, image;	/* in the tree's names */
	enum node_kind kind;
	struct amount self, total;
};

struct tree {
	struct node *nodes;
	u32 nr_nodes;
	struct names names;

	/* private */
	struct hash_index index;
};

/* Below the root come commands, any threads and CPUs, and then functions, in order of name. */
void tree_init(struct tree *tree, struct model *model, u32 event);
void tree_free(struct tree *tree);

/* The node after @position, parents first; 0 after the last. */
u32 tree_next(const struct tree *tree, u32 position);

#endif
