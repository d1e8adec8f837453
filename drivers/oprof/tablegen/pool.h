/* SPDX-License-Identifier: GPL-2.0 */
/* Where a table grows. Running out of memory ends the program. */
#ifndef _OPROF_TABLEGEN_POOL_H
#define _OPROF_TABLEGEN_POOL_H

#include "libc.h"

struct pool {
	void *items;
	size_t nr;
	size_t capacity;
};

void *pool_add(struct pool *pool, const void *items, size_t nr, size_t item_size);

/* Strings end to end, the empty one first. */
struct string_pool {
	struct pool text;
	struct pool index;	/* open addressing: offsets in text */
	size_t nr;
};

/* Equal strings get equal offsets. */
__u32 intern(struct string_pool *strings, const char *text);

#endif /* _OPROF_TABLEGEN_POOL_H */
