// SPDX-License-Identifier: GPL-2.0
#include <err.h>

#include "pool.h"

/* With @items NULL, the new items are zeroed. Returns the first of them. */
void *pool_add(struct pool *pool, const void *items, size_t nr, size_t item_size)
{
	char *end;

	if (!pool->items || pool->nr + nr > pool->capacity) {
		pool->capacity = 2 * (pool->nr + nr) + 1;
		pool->items = reallocarray(pool->items, pool->capacity, item_size);
		if (!pool->items)
			err(EXIT_FAILURE, "reading an event table");
	}
	end = (char *)pool->items + pool->nr * item_size;
	pool->nr += nr;
	return items ? memcpy(end, items, nr * item_size) : memset(end, 0, nr * item_size);
}

/* The slot that has @text, or else the empty one where it belongs. */
static __u32 *find_slot(const struct string_pool *strings, const char *text)
{
	const char *known = strings->text.items;
	__u32 *slots = strings->index.items;
	size_t slot = 0;

	for (const char *c = text; *c; c++)
		slot = slot * 131 + (unsigned char)*c;
	for (;; slot++) {
		slot %= strings->index.nr;
		if (!slots[slot] || !strcmp(known + slots[slot], text))
			return &slots[slot];
	}
}

static void grow_index(struct string_pool *strings)
{
	const char *known = strings->text.items;

	strings->index.nr = 0;
	pool_add(&strings->index, NULL, 4 * strings->nr + 61, sizeof(__u32));
	for (size_t offset = 1; offset < strings->text.nr; offset += strlen(known + offset) + 1)
		*find_slot(strings, known + offset) = offset;
}

__u32 intern(struct string_pool *strings, const char *text)
{
	__u32 *slot;

	if (!strings->text.nr)
		pool_add(&strings->text, "", 1, 1);
	if (!*text)
		return 0;
	if (2 * strings->nr >= strings->index.nr)
		grow_index(strings);

	slot = find_slot(strings, text);
	if (!*slot) {
		*slot = strings->text.nr;
		pool_add(&strings->text, text, strlen(text) + 1, 1);
		strings->nr++;
	}
	return *slot;
}
