/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A hash table that indexes an array kept by its user. It holds only hashes and
 * positions, so the caller compares the candidates:
 *
 *	hash_for_each_match(&index, hash, i)
 *		if (same(&things[i], wanted))
 *			return i;
 *	hash_add(&index, hash, nr_things);
 *	*array_push(things, nr_things) = *wanted;
 *
 * A zeroed table is empty.
 */
#ifndef OPROF_UTIL_HASH_H
#define OPROF_UTIL_HASH_H

#include "util/base.h"

struct hash_slot {
	u32 hash;
	u32 position;	/* plus one; 0 in a free slot */
};

struct hash_index {
	struct hash_slot *slots;
	u32 mask;
	u32 used;
	u32 limit;	/* of @used, at this size */
};

/* Fold @value into @hash, which starts as 0. */
static inline u32 hash_mix(u32 hash, u64 value)
{
	value = (value ^ (value >> 32)) * 0x9e3779b97f4a7c15ULL + hash;
	return (value ^ (value >> 32)) * 0x9e3779b97f4a7c15ULL >> 32;
}

u32 hash_bytes(const void *bytes, size_t size);
u32 hash_string(const char *text);

static inline bool hash_next_match(const struct hash_index *index, u32 hash, u32 *probe,
				   u32 *position)
{
	if (!index->slots)
		return false;
	for (;;) {
		const struct hash_slot *slot = &index->slots[(*probe)++ & index->mask];

		if (!slot->position)
			return false;
		if (slot->hash == hash) {
			*position = slot->position - 1;
			return true;
		}
	}
}

/* Declares the u32 @i, and runs it over the positions that were added with @hash. */
#define hash_for_each_match(index, hash, i) \
	for (u32 i, i##_probe = (hash); hash_next_match(index, hash, &i##_probe, &(i));)

/* Private to hash_add(). */
void hash_grow(struct hash_index *index);

static inline void hash_place_slot(struct hash_slot *slots, u32 mask, struct hash_slot slot)
{
	u32 probe = slot.hash & mask;

	while (slots[probe].position)
		probe = (probe + 1) & mask;
	slots[probe] = slot;
}

static inline void hash_add(struct hash_index *index, u32 hash, u32 position)
{
	if (index->used == index->limit)
		hash_grow(index);
	hash_place_slot(index->slots, index->mask, (struct hash_slot){ hash, position + 1 });
	index->used++;
}

/* Leaves the table empty and usable. */
void hash_free(struct hash_index *index);

#endif
