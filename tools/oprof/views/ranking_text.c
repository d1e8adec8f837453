// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "util/alloc.h"
#include "views/amount.h"
#include "views/grid.h"
#include "views/ranking.h"

#define BRANCH		"|- "
#define LAST_BRANCH	"`- "
#define TRUNK		"|  "
#define NO_TRUNK	"   "
#define INDENT		(sizeof(BRANCH) - 1)

const char *key_title(enum key key)
{
	static const char *const titles[] = {
		[KEY_CONTAINER] = "Container", [KEY_UNIT] = "Unit", [KEY_CGROUP] = "Cgroup",
		[KEY_COMM] = "Command", [KEY_THREAD] = "Pid/Tid", [KEY_CPU] = "CPU",
		[KEY_IMAGE] = "Image", [KEY_LINE] = "Line", [KEY_FUNCTION] = "Function",
	};

	return titles[key];
}

static void add_columns(struct grid *grid, const struct ranking *ranking)
{
	const struct table *table = &ranking->table;

	for (u32 i = 0; i < table->nr_columns; i++) {
		const char *title = table->totals ? "Self" : "Share";

		if (table->nr_columns > 1)
			title = ranking_event(ranking, i)->name;
		grid_column(grid, table->totals ? "Total" : title, true);
		if (ranking->shows_amounts)
			grid_column(grid, amount_title(ranking_event(ranking, i)), true);
		if (table->totals)
			grid_column(grid, title, true);
		if (!ranking->is_tree)
			grid_column(grid, table->model->profile.samples_estimated ? "~Samples" : "Samples",
				    true);
	}
	if (ranking->has_ratio)
		grid_column(grid, "Ratio", true);
	for_each_label(key, table->keys) {
		grid_column(grid, key_title(key), false);
	}
}

static void add_amount(struct grid *grid, const struct ranking *ranking,
		       const struct amount *amounts, u32 column)
{
	if (ranking->shows_amounts)
		grid_number(grid, PLAIN, "%s",
			    amount_text(ranking_event(ranking, column), (double)amounts[column].weight).text);
}

static void add_ratio(struct grid *grid, const struct ranking *ranking,
		      const struct amount *amounts)
{
	double ratio;

	if (!ranking->has_ratio)
		return;
	ratio = ranking_ratio(ranking, amounts);
	if (ratio < 0)
		grid_number(grid, FAINT, "-");
	else
		grid_number(grid, PLAIN, ratio && ratio < 0.1 ? "%.2g" : "%.2f", ratio);
}

static void add_labels(struct grid *grid, const struct table *table, const struct row *row,
		       const char *arrow)
{
	const struct model *model = table->model;

	for_each_label(key, table->keys) {
		enum colour colour = PLAIN;

		if (key == KEY_FUNCTION &&
		    model_in_kernel(model, model_function(model, row->values[key])->place))
			colour = CYAN;
		grid_name(grid, colour, key == KEY_FUNCTION ? arrow : "", row_label(table, row, key));
	}
}

static void add_calls(struct grid *grid, const struct ranking *ranking, const struct row *row,
		      enum side side)
{
	const struct table *table = &ranking->table;

	for_each_call(call, &ranking->calls, row - table->rows, side) {
		if (!ranking_reaches_threshold(ranking, call->amounts))
			continue;
		for (u32 i = 0; i < table->nr_columns; i++) {
			grid_number(grid, PLAIN, "%.2f%%", table_share(table, call->amounts, i));
			add_amount(grid, ranking, call->amounts, i);
			grid_number(grid, FAINT, "-");
			grid_number(grid, PLAIN, "%llu", call->amounts[i].samples);
		}
		add_ratio(grid, ranking, call->amounts);
		add_labels(grid, table, &table->rows[call->rows[side]],
			   side == CALLER ? "  <- " : "  -> ");
	}
}

static void add_row(struct grid *grid, const struct ranking *ranking, const struct row *row)
{
	const struct table *table = &ranking->table;

	for (u32 i = 0; i < table->nr_columns; i++) {
		const struct amount *first = table->totals ? row->total : row->self;

		grid_share(grid, table_share(table, first, i));
		add_amount(grid, ranking, first, i);
		if (table->totals)
			grid_share(grid, table_share(table, row->self, i));
		grid_number(grid, PLAIN, "%llu", row->self[i].samples);
	}
	add_ratio(grid, ranking, row->self);
	add_labels(grid, table, row, "");

	for (enum side side = 0; side < NR_SIDES; side++)
		if (ranking_shows_side(ranking, row, side))
			add_calls(grid, ranking, row, side);
}

/* An only child stands straight below its parent, or long chains would leave the screen. */
static bool starts_branch(const struct call_tree *tree, u32 position)
{
	const struct call_tree_node *node = &tree->nodes[position];

	return node->depth == 2 ||
	       (node->depth > 2 && (node->next_sibling || tree->nodes[node->parent].first_child != position));
}

/* The lines to the left of a node's name. To be freed. */
static char *draw_branches(const struct call_tree *tree, u32 position)
{
	size_t size = tree->nodes[position].depth * INDENT, start = size;
	char *text = xcalloc(size + 1, 1);

	for (u32 at = position; at != CALL_TREE_TOP; at = tree->nodes[at].parent) {
		bool is_last = !tree->nodes[at].next_sibling;

		if (!starts_branch(tree, at))
			continue;
		start -= INDENT;
		if (at == position)
			memcpy(text + start, is_last ? LAST_BRANCH : BRANCH, INDENT);
		else
			memcpy(text + start, is_last ? NO_TRUNK : TRUNK, INDENT);
	}
	return memmove(text, text + start, size + 1 - start);
}

static void add_node(struct grid *grid, const struct ranking *ranking, u32 node)
{
	const struct amount *total = call_tree_total(&ranking->tree, node);
	const struct amount *self = call_tree_self(&ranking->tree, node);
	char *branches = draw_branches(&ranking->tree, node);
	const struct table *table = &ranking->table;

	for (u32 i = 0; i < table->nr_columns; i++) {
		grid_share(grid, table_share(table, total, i));
		add_amount(grid, ranking, total, i);
		if (self[i].samples)
			grid_share(grid, table_share(table, self, i));
		else
			grid_number(grid, FAINT, "-");
	}
	add_ratio(grid, ranking, total);
	add_labels(grid, table, ranking_node_row(ranking, node), branches);
	free(branches);
}

void ranking_print(const struct ranking *ranking, const struct terminal *terminal, FILE *out)
{
	struct grid grid = { .terminal = terminal };

	add_columns(&grid, ranking);
	for (u32 i = 0; i < ranking->nr_rows; i++) {
		if (ranking->is_tree)
			add_node(&grid, ranking, ranking->nodes[i]);
		else
			add_row(&grid, ranking, ranking->rows[i]);
	}
	grid_print(&grid, out);
	grid_free(&grid);
}
