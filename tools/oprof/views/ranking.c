// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "model/select.h"
#include "util/alloc.h"
#include "util/options.h"
#include "views/ranking.h"

/* Unless a threshold is given, a branch needs this much of its tree. */
#define BRANCH_PART_MIN 0.01

const char *const order_names[] = { "self", "total", "name", "ratio", NULL };

double option_percent(const char *name, const char *text)
{
	char *end;
	double value = strtod(text, &end);

	if (end == text || (*end && strcmp(end, "%") != 0) || !(value >= 0 && value <= 100))
		usage_error("%s takes a percentage from 0 to 100, not '%s'", name, text);
	return value;
}

double ranking_ratio(const struct ranking *ranking, const struct amount *amounts)
{
	u64 divisor = amounts[ranking->ratio[1]].weight;

	return divisor ? (double)amounts[ranking->ratio[0]].weight / (double)divisor : -1;
}

bool ranking_shows_side(const struct ranking *ranking, const struct row *row, enum side side)
{
	return ranking->sides[side] &&
	       function_matches(ranking->sides[side],
				model_function(ranking->table.model, row->values[KEY_FUNCTION]));
}

bool ranking_reaches_threshold(const struct ranking *ranking, const struct amount *amounts)
{
	for (u32 i = 0; i < ranking->table.nr_columns; i++)
		if (table_share(&ranking->table, amounts, i) >= ranking->threshold)
			return true;
	return false;
}

static bool shows_calls(const struct ranking *ranking)
{
	return ranking->sides[CALLER] || ranking->sides[CALLEE];
}

static bool is_wanted(const struct ranking *ranking, const struct row *row)
{
	if (shows_calls(ranking))
		return ranking_shows_side(ranking, row, CALLER) ||
		       ranking_shows_side(ranking, row, CALLEE);
	if (!ranking->text)
		return true;
	for_each_label(key, ranking->table.keys) {
		if (strcasestr(row_label(&ranking->table, row, key), ranking->text))
			return true;
	}
	return false;
}

static int in_order(const void *left, const void *right, void *data)
{
	const struct row *a = *(const struct row **)left, *b = *(const struct row **)right;
	const struct ranking *ranking = data;
	u32 nr_columns = ranking->table.nr_columns;
	int order = 0;

	if (ranking->order == ORDER_TOTAL)
		order = amounts_compare(a->total, b->total, nr_columns);
	else if (ranking->order == ORDER_RATIO)
		order = compare(ranking_ratio(ranking, b->self), ranking_ratio(ranking, a->self));
	if (!order && ranking->order != ORDER_NAME)
		order = amounts_compare(a->self, b->self, nr_columns) ?:
			amounts_compare(a->total, b->total, nr_columns);
	return order ?: row_compare_labels(&ranking->table, a, b);
}

static void choose_nodes(struct ranking *ranking)
{
	enum side side = ranking->sides[CALLER] ? CALLER : CALLEE;
	struct call_tree *tree = &ranking->tree;

	call_tree_init(tree, &ranking->table, side, ranking->sides[side]);
	if (ranking->threshold < 0) {
		ranking->threshold = 0;
		for (u32 i = 0; i < ranking->table.nr_columns; i++)
			ranking->threshold = max(ranking->threshold, BRANCH_PART_MIN *
						 table_share(tree->table, call_tree_total(tree, CALL_TREE_TOP), i));
	}
	call_tree_link(tree, ranking->threshold);
	for (u32 node = call_tree_next(tree, CALL_TREE_TOP); node != CALL_TREE_TOP; node = call_tree_next(tree, node))
		if (!ranking->limit || ranking->nr_rows < ranking->limit)
			*array_push(ranking->nodes, ranking->nr_rows) = node;
	ranking->nr_hidden = tree->nr_nodes - 1 - ranking->nr_rows;
}

void ranking_sort(struct ranking *ranking)
{
	struct table *table = &ranking->table;

	if (ranking->is_tree) {
		choose_nodes(ranking);
		return;
	}
	if (shows_calls(ranking))
		calls_init(&ranking->calls, table);

	ranking->rows = xcalloc(table->nr_rows + 1, sizeof(*ranking->rows));
	for (u32 i = 0; i < table->nr_rows; i++) {
		const struct row *row = &table->rows[i];

		if (!is_wanted(ranking, row))
			continue;
		if (ranking_reaches_threshold(ranking, table->totals ? row->total : row->self))
			ranking->rows[ranking->nr_rows++] = row;
		else
			ranking->nr_hidden++;
	}
	qsort_r(ranking->rows, ranking->nr_rows, sizeof(*ranking->rows), in_order, ranking);

	if (ranking->limit && ranking->nr_rows > ranking->limit) {
		ranking->nr_hidden += ranking->nr_rows - ranking->limit;
		ranking->nr_rows = ranking->limit;
	}
}

void ranking_free(struct ranking *ranking)
{
	calls_free(&ranking->calls);
	call_tree_free(&ranking->tree);
	table_free(&ranking->table);
	free(ranking->nodes);
	free(ranking->rows);
}
