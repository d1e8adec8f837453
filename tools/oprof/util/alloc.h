/* SPDX-License-Identifier: GPL-2.0 */
/* Allocation that ends the program when memory runs out. */
#ifndef OPROF_UTIL_ALLOC_H
#define OPROF_UTIL_ALLOC_H

#include <stdlib.h>

#include "util/base.h"

#define __allocator __attribute__((__returns_nonnull__, __warn_unused_result__))

__allocator void *xmalloc(size_t size);
__allocator void *xcalloc(size_t count, size_t size);
/* libiberty calls this too. Its own would bring a second xmalloc() along. */
__allocator void *xrealloc(void *memory, size_t size);
__allocator void *xreallocarray(void *array, size_t count, size_t size);
__allocator char *xstrdup(const char *text);
__allocator char *xstrndup(const char *text, size_t length);
__allocator __printf(1, 2) char *xasprintf(const char *format, ...);

/* An array's capacity is its length rounded up to a power of two, so it need not be kept. */
static inline void *array_make_room(void *array, size_t length, size_t size)
{
	if (__builtin_expect(!!(length & (length - 1)), 1))
		return array;
	return xreallocarray(array, length ? 2 * length : 1, size);
}

/*
 * Lengthen an array that began as NULL and has only ever grown this way. Returns
 * the new element, zeroed. Pointers to earlier elements become invalid.
 */
#define array_push(array, length) ({						\
	(array) = array_make_room(array, length, sizeof(typeof(*(array))));	\
	__builtin_memset(&(array)[length], 0, sizeof(typeof(*(array))));	\
	&(array)[(length)++];							\
})

#endif
