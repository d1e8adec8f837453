// SPDX-License-Identifier: GPL-2.0
/* Folded stacks: the rows of oprofilefs's "stacks", with functions for offsets. */
#include "export/formats.h"
#include "export/tree.h"
#include "util/alloc.h"
#include "util/escape.h"

/* "#" would make a comment of a row. */
#define SPECIAL ";\\#"

static void write_tree(const struct tree *tree, const char *event, FILE *out)
{
	const struct node **path = xcalloc(tree->nr_nodes, sizeof(*path));

	for (u32 i = tree_next(tree, 0); i && !ferror(out); i = tree_next(tree, i)) {
		const struct node *node = &tree->nodes[i];

		path[node->depth] = node;
		if (!node->self.samples)
			continue;
		if (event)
			fputs_escaped(event, SPECIAL, out);
		for (u32 depth = 1; depth <= node->depth; depth++) {
			if (event || depth > 1)
				fputc(';', out);
			fputs_escaped(tree->names.texts[path[depth]->name], SPECIAL, out);
			if (path[depth]->kind == NODE_KERNEL)
				fputs("_[k]", out);
		}
		fprintf(out, " %llu\n", node->self.weight);
	}
	free(path);
}

void write_folded(const struct export *export, FILE *out)
{
	for (u32 i = 0; i < export->nr_events; i++) {
		const char *event = export->model->profile.events[export->events[i]].name;
		struct tree tree;

		tree_init(&tree, export->model, export->events[i]);
		write_tree(&tree, export->nr_events > 1 ? event : NULL, out);
		tree_free(&tree);
	}
}
