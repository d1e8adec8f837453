/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A table adds up samples that have the same key and frames. Each CPU samples
 * into tables, the store is a big one, and the text files regroup the store
 * through yet another.
 *
 * Rows differ in length. They are appended to one preallocated block and chained
 * from hash buckets by their offset in it, so adding allocates nothing, walking
 * touches only what is used, and there is no removal but emptying the table.
 *
 * A table has one user at a time and no locking of its own.
 */
#ifndef _OPROF_SAMPLE_TABLE_H
#define _OPROF_SAMPLE_TABLE_H

#include <linux/bitops.h>
#include <linux/hash.h>
#include <linux/oprof.h>
#include <linux/string.h>

/* The key as words, to build, hash and compare it in registers. Its depth is never 0. */
union oprof_key {
	struct oprof_sample_key field;
	u64 word[4];
};

/* A row can be deeper than a record. The rest of its depth is in the flags' spare bits. */
#define OPROF_DEPTH_SHIFT	5

static __always_inline unsigned int oprof_key_depth(const struct oprof_sample_key *key)
{
	return key->depth | key->flags >> OPROF_DEPTH_SHIFT << 8;
}

static __always_inline void oprof_key_set_depth(struct oprof_sample_key *key, unsigned int depth)
{
	key->depth = depth;
	key->flags = key->flags % BIT(OPROF_DEPTH_SHIFT) | depth >> 8 << OPROF_DEPTH_SHIFT;
}

struct oprof_row {
	u32 next;
	u32 size;
	u64 samples;
	u64 weight;
	union oprof_key key;
	u64 frames[];
};

#define OPROF_ROW_SIZE(depth)	(sizeof(struct oprof_row) + (depth) * sizeof(u64))

static __always_inline unsigned int oprof_row_depth(const struct oprof_row *row)
{
	return oprof_key_depth(&row->key.field);
}

/* Offset 0 ends a chain, so no row lives there. */
#define OPROF_TABLE_START	8

/*
 * Crafted addresses could make one chain as long as the table. A search gives
 * up after this many rows and adds a second row for the same key.
 */
#define OPROF_CHAIN_MAX		16

/**
 * struct oprof_table - rows of samples
 * @rows: the block
 * @buckets: the offset of the newest row of each chain
 * @shift: turns a hash into a bucket number
 * @used: the offset after the last row
 * @limit: how far rows may reach; the owner may keep it below @size
 * @size: the length of @rows
 */
struct oprof_table {
	void *rows;
	u32 *buckets;
	u32 shift;
	u32 used;
	u32 limit;
	u32 size;
};

int oprof_table_init(struct oprof_table *table, size_t size, int node);
void oprof_table_destroy(struct oprof_table *table);
size_t oprof_table_memory(const struct oprof_table *table);
void oprof_table_clear(struct oprof_table *table);
void oprof_table_drop_before(struct oprof_table *table, u32 offset);
struct oprof_row *oprof_table_add(struct oprof_table *table, const union oprof_key *key,
				  const u64 *frames, u64 samples, u64 weight, u32 from);

/* Return the row at @offset, or NULL at the end. */
static __always_inline struct oprof_row *oprof_table_row(const struct oprof_table *table,
							 u32 offset)
{
	return offset < table->used ? table->rows + offset : NULL;
}

static inline struct oprof_row *oprof_table_first(const struct oprof_table *table)
{
	return oprof_table_row(table, OPROF_TABLE_START);
}

static __always_inline struct oprof_row *oprof_table_next(const struct oprof_table *table,
							  const struct oprof_row *row)
{
	return oprof_table_row(table, (void *)row - table->rows + row->size);
}

static __always_inline u32 *oprof_table_bucket(const struct oprof_table *table,
					       const union oprof_key *key,
					       const u64 *frames, unsigned int depth)
{
	u64 hash = key->word[0] ^ rol64(key->word[1], 17) ^
		   rol64(key->word[2], 31) ^ rol64(key->word[3], 47);
	const u64 *end = frames + depth;

	if (depth & 1)
		hash ^= *frames++;
	for (; frames < end; frames += 2)
		hash = hash * GOLDEN_RATIO_64 + (frames[0] ^ rol64(frames[1], 23));
	return &table->buckets[hash * GOLDEN_RATIO_64 >> table->shift];
}

static __always_inline bool oprof_row_matches(const struct oprof_row *row,
					      const union oprof_key *key,
					      const u64 *frames, unsigned int depth)
{
	/* The key holds the depth, so it goes first. */
	if (row->key.word[2] != key->word[2] || row->key.word[3] != key->word[3] ||
	    row->key.word[0] != key->word[0] || row->key.word[1] != key->word[1])
		return false;
	if (depth == 1)
		return row->frames[0] == frames[0];
	return !memcmp(row->frames, frames, depth * sizeof(*frames));
}

/*
 * oprof_table_add(), inline so that a constant @depth unrolls it.
 * Context: Any, NMI included.
 */
static __always_inline struct oprof_row *
__oprof_table_add(struct oprof_table *table, const union oprof_key *key, const u64 *frames,
		  unsigned int depth, u64 samples, u64 weight, u32 from)
{
	u32 *bucket = oprof_table_bucket(table, key, frames, depth);
	unsigned int i, tries = OPROF_CHAIN_MAX;
	struct oprof_row *row;
	u32 offset;

	/* Chains run from new rows to old ones. */
	for (offset = *bucket; offset >= from && tries--; offset = row->next) {
		row = table->rows + offset;
		if (likely(oprof_row_matches(row, key, frames, depth))) {
			row->samples += samples;
			row->weight += weight;
			return row;
		}
	}

	offset = table->used;
	if (unlikely(offset + OPROF_ROW_SIZE(depth) > table->limit))
		return NULL;

	row = table->rows + offset;
	row->next = *bucket;
	row->size = OPROF_ROW_SIZE(depth);
	row->samples = samples;
	row->weight = weight;
	row->key = *key;
	for (i = 0; i < depth; i++)
		row->frames[i] = frames[i];
	*bucket = offset;
	table->used = offset + OPROF_ROW_SIZE(depth);
	return row;
}

#endif /* _OPROF_SAMPLE_TABLE_H */
