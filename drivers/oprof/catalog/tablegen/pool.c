// SPDX-License-Identifier: GPL-2.0
/* Where a table grows: arrays, and the strings that they refer to. */
#include <err.h>

#include "parser.h"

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
static __u32 *find_slot(const struct parser *p, const char *text)
{
	const char *strings = p->strings.items;
	__u32 *slots = p->string_index.items;
	size_t slot = 0;

	for (const char *c = text; *c; c++)
		slot = slot * 131 + (unsigned char)*c;
	for (;; slot++) {
		slot %= p->string_index.nr;
		if (!slots[slot] || !strcmp(strings + slots[slot], text))
			return &slots[slot];
	}
}

static void grow_index(struct parser *p)
{
	const char *strings = p->strings.items;

	p->string_index.nr = 0;
	pool_add(&p->string_index, NULL, 4 * p->nr_strings + 61, sizeof(__u32));
	for (size_t offset = 1; offset < p->strings.nr; offset += strlen(strings + offset) + 1)
		*find_slot(p, strings + offset) = offset;
}

__u32 intern(struct parser *p, const char *text)
{
	__u32 *slot;

	if (!p->strings.nr)
		pool_add(&p->strings, "", 1, 1);
	if (!*text)
		return 0;
	if (2 * p->nr_strings >= p->string_index.nr)
		grow_index(p);

	slot = find_slot(p, text);
	if (!*slot) {
		*slot = p->strings.nr;
		pool_add(&p->strings, text, strlen(text) + 1, 1);
		p->nr_strings++;
	}
	return *slot;
}
