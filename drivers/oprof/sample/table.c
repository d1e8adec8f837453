// SPDX-License-Identifier: GPL-2.0
#include <linux/log2.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "sample/table.h"

static_assert(sizeof(union oprof_key) == sizeof(struct oprof_sample_key));
static_assert(!(OPROF_SAMPLE_CPU >> OPROF_DEPTH_SHIFT));

static size_t buckets_size(const struct oprof_table *table)
{
	return sizeof(u32) << (64 - table->shift);
}

int oprof_table_init(struct oprof_table *table, size_t size, int node)
{
	const gfp_t gfp = GFP_KERNEL_ACCOUNT | __GFP_NOWARN | __GFP_RETRY_MAYFAIL;

	*table = (struct oprof_table) {
		.shift = 64 - order_base_2(max_t(size_t, size / OPROF_ROW_SIZE(1), 2)),
		.limit = size,
		.size = size,
	};
	table->rows = kvmalloc_node(size, gfp, node);
	table->buckets = kvmalloc_node(buckets_size(table), gfp, node);
	if (!table->rows || !table->buckets) {
		oprof_table_destroy(table);
		return -ENOMEM;
	}
	oprof_table_clear(table);
	return 0;
}

void oprof_table_destroy(struct oprof_table *table)
{
	kvfree(table->rows);
	kvfree(table->buckets);
	*table = (struct oprof_table) {};
}

size_t oprof_table_memory(const struct oprof_table *table)
{
	return table->rows ? table->size + buckets_size(table) : 0;
}

void oprof_table_clear(struct oprof_table *table)
{
	if (table->used == OPROF_TABLE_START)
		return;
	memset(table->buckets, 0, buckets_size(table));
	table->used = OPROF_TABLE_START;
}

/* Make room by forgetting the rows before @offset. */
void oprof_table_drop_before(struct oprof_table *table, u32 offset)
{
	u32 kept = table->used - offset;
	struct oprof_row *row;
	u32 *bucket;

	oprof_table_clear(table);
	memmove(table->rows + OPROF_TABLE_START, table->rows + offset, kept);
	table->used += kept;

	for (row = oprof_table_first(table); row; row = oprof_table_next(table, row)) {
		bucket = oprof_table_bucket(table, &row->key, row->frames, oprof_row_depth(row));
		row->next = *bucket;
		*bucket = (void *)row - table->rows;
	}
}

/**
 * oprof_table_add() - add samples to their row, which is made if need be
 * @table: where
 * @key: the row's key
 * @frames: its frames, as many as @key says
 * @samples: how many to add
 * @weight: their weight
 * @from: ignore the rows before this offset; at least %OPROF_TABLE_START
 *
 * Context: Any, NMI included.
 * Return: the row, or NULL if a new one does not fit.
 */
struct oprof_row *oprof_table_add(struct oprof_table *table, const union oprof_key *key,
				  const u64 *frames, u64 samples, u64 weight, u32 from)
{
	return __oprof_table_add(table, key, frames, oprof_key_depth(&key->field), samples,
				 weight, from);
}
