/* SPDX-License-Identifier: GPL-2.0 */
/* A model's samples, added up by any set of keys. */
#ifndef OPROF_MODEL_TABLE_H
#define OPROF_MODEL_TABLE_H

#include "model/model.h"

#define NO_COLUMN UINT32_MAX

/* In the order that they are shown. */
enum key {
	KEY_CONTAINER,
	KEY_UNIT,
	KEY_CGROUP,
	KEY_COMM,
	KEY_THREAD,
	KEY_CPU,
	KEY_IMAGE,
	KEY_LINE,
	KEY_FUNCTION,
	KEY_PLACE,	/* has no label */
	NR_KEYS
};

#define NR_LABELS	KEY_PLACE
#define KEY_BIT(key)	(1U << (key))
#define CGROUP_KEYS	(KEY_BIT(KEY_CONTAINER) | KEY_BIT(KEY_UNIT) | KEY_BIT(KEY_CGROUP))

/* Ends with NULL. */
extern const char *const key_names[];

static inline enum key next_label(u32 keys, enum key from)
{
	return __builtin_ctz((keys | KEY_BIT(NR_LABELS)) >> from << from);
}

#define for_each_label(name, keys) \
	for (enum key name = next_label(keys, 0); (name) < NR_LABELS; (name) = next_label(keys, (name) + 1))

struct amount {
	u64 samples;
	u64 weight;
};

/**
 * struct row - the samples that agree in every key
 * @values: by key: a position among the images, functions, places or labels
 * @last_stack: private: keeps recursion from counting twice
 * @self: by column: the samples that fell in it
 * @total: by column: those that have it anywhere in their stack
 */
struct row {
	u32 values[NR_KEYS];
	u32 last_stack;
	struct amount *self;
	struct amount *total;
};

/**
 * struct table - zero it, set the first five members, and call table_fill()
 * @model: the samples
 * @keys: a set of KEY_BIT()
 * @totals: look at whole stacks; otherwise each row's total is left at 0
 * @nr_columns: how many amounts a row has
 * @columns: by context: its column, or %NO_COLUMN to leave it out. The table frees it.
 * @sums: by column: all of its samples
 */
struct table {
	struct model *model;
	u32 keys;
	bool totals;
	u32 nr_columns;
	u32 *columns;

	struct amount *sums;
	struct row *rows;
	u32 nr_rows;

	/* private */
	struct hash_index index;
	u32 *place_lines;	/* these two hold positions plus one, or 0 */
	u32 *function_rows;
};

/* Gives each of these events a column. */
void table_use_events(struct table *table, const u32 *events, u32 nr_events);
void table_fill(struct table *table);
void table_free(struct table *table);

/* The position of the row that @frame counts for in @stack; it is added if it is new. */
u32 table_find(struct table *table, const struct profile_stack *stack, const struct frame *frame);

static inline u32 table_column(const struct table *table, const struct profile_stack *stack)
{
	return stack->samples ? table->columns[stack->context] : NO_COLUMN;
}

/* For one of CGROUP_KEYS. The caller frees it. */
char *cgroup_label(const struct profile *profile, const struct profile_context *context,
		   enum key key);
/* In raw bytes. */
const char *row_label(const struct table *table, const struct row *row, enum key key);
int row_compare_labels(const struct table *table, const struct row *a, const struct row *b);

/* The keys in a list like "command,image". A function or a line brings its image along. */
u32 keys_parse(const char *option, const char *list);
/* Whether @list is meant for keys_parse(). */
bool is_key_list(const char *list);
/* Fails if the recording does not tell samples apart by one of @keys. */
int keys_check(const struct model *model, u32 keys);

static inline void amount_add(struct amount *sum, u64 samples, u64 weight)
{
	sum->samples += samples;
	sum->weight += weight;
}

static inline double percent(u64 part, u64 whole)
{
	return whole ? 100.0 * (double)part / (double)whole : 0;
}

static inline double table_share(const struct table *table, const struct amount *amounts,
				 u32 column)
{
	return percent(amounts[column].weight, table->sums[column].weight);
}

/* For qsort(): -1, 0 or 1. */
#define compare(a, b) (((a) > (b)) - ((a) < (b)))

/* Heaviest first, by the first column that differs. */
int amounts_compare(const struct amount *a, const struct amount *b, u32 nr_columns);

#endif
