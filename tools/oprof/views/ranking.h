/* SPDX-License-Identifier: GPL-2.0 */
/* A table's rows, chosen and in order: what "report" and "top" show. */
#ifndef OPROF_VIEWS_RANKING_H
#define OPROF_VIEWS_RANKING_H

#include "model/call_tree.h"
#include "views/header.h"

enum order { ORDER_SELF, ORDER_TOTAL, ORDER_NAME, ORDER_RATIO };

/* Ends with NULL. */
extern const char *const order_names[];

/**
 * struct ranking - zero it, fill @table, set what is wanted, and call ranking_sort()
 * @table: the samples
 * @events: by column: its event
 * @order: how to sort; by the first column, and then by the next
 * @threshold: leave out rows below this percentage in every column
 * @limit: show no more rows than this, unless it is 0
 * @text: show only rows with this in a name, in any letter case; or NULL
 * @has_ratio: show the weight in column @ratio[0] over that in @ratio[1]
 * @ratio: see @has_ratio
 * @sides: for each side, the functions to show with their calls; or NULL. If either
 *	is set, no other rows are shown.
 * @is_tree: show whole chains of calls, on the one side that is set. A negative
 *	@threshold then becomes a part of the tree's own share.
 * @shows_amounts: show time or events beside shares
 * @rows: the result
 * @nodes: for a tree, the result instead: positions in @tree
 */
struct ranking {
	struct table table;
	const u32 *events;
	enum order order;
	double threshold;
	u32 limit;
	const char *text;
	bool has_ratio;
	u32 ratio[2];
	const char *sides[NR_SIDES];
	bool is_tree;
	bool shows_amounts;

	const struct row **rows;
	u32 *nodes;
	u32 nr_rows;
	u32 nr_hidden;		/* by @threshold and @limit */
	struct calls calls;
	struct call_tree tree;
};

void ranking_sort(struct ranking *ranking);
void ranking_free(struct ranking *ranking);

bool ranking_shows_side(const struct ranking *ranking, const struct row *row, enum side side);
bool ranking_reaches_threshold(const struct ranking *ranking, const struct amount *amounts);
/* Negative if nothing was counted to divide by. */
double ranking_ratio(const struct ranking *ranking, const struct amount *amounts);

static inline const struct profile_event *ranking_event(const struct ranking *ranking, u32 column)
{
	return &ranking->table.model->profile.events[ranking->events[column]];
}

static inline const struct row *ranking_node_row(const struct ranking *ranking, u32 node)
{
	return &ranking->table.rows[ranking->tree.nodes[node].row];
}

void ranking_print(const struct ranking *ranking, const struct terminal *terminal, FILE *out);
void ranking_print_json(const struct ranking *ranking, const struct notes *notes, FILE *out);

/* A number from 0 to 100, with or without its sign. Ends the program on a mistake. */
double option_percent(const char *name, const char *text);
/* The heading of a key's column. */
const char *key_title(enum key key);

#endif
