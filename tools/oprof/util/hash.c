// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "util/alloc.h"
#include "util/hash.h"

#define FIRST_SIZE	64
/* Below this, growing in big steps saves more in rehashing than it wastes. */
#define LARGE_SIZE	16384

u32 hash_bytes(const void *bytes, size_t size)
{
	const u8 *next = bytes;
	u32 hash = size;
	u64 word;

	for (; size >= sizeof(word); size -= sizeof(word), next += sizeof(word)) {
		memcpy(&word, next, sizeof(word));
		hash = hash_mix(hash, word);
	}
	for (word = 0; size; size--)
		word = word << 8 | *next++;
	return hash_mix(hash, word);
}

u32 hash_string(const char *text)
{
	return hash_bytes(text, strlen(text));
}

void hash_grow(struct hash_index *index)
{
	size_t old_size = index->slots ? (size_t)index->mask + 1 : 0;
	size_t size = old_size * (old_size < LARGE_SIZE ? 4 : 2) ?: FIRST_SIZE;
	const struct hash_slot *old = index->slots;
	struct hash_slot *slots = xmalloc(size * sizeof(*slots));

	/* calloc() would leave each page to be faulted in twice: to read it, and to write. */
	explicit_bzero(slots, size * sizeof(*slots));
	for (size_t i = 0; i < old_size; i++)
		if (old[i].position)
			hash_place_slot(slots, size - 1, old[i]);
	free(index->slots);
	index->slots = slots;
	index->mask = size - 1;
	index->limit = size / 8 * 5;
}

void hash_free(struct hash_index *index)
{
	free(index->slots);
	*index = (struct hash_index){};
}
