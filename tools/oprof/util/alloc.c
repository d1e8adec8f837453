// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "util/alloc.h"
#include "util/error.h"

static void *checked(void *memory)
{
	if (!memory)
		die("out of memory");
	return memory;
}

void *xmalloc(size_t size)
{
	return checked(malloc(size ?: 1));
}

void *xcalloc(size_t count, size_t size)
{
	return checked(calloc(count ?: 1, size));
}

void *xreallocarray(void *array, size_t count, size_t size)
{
	return checked(reallocarray(array, count ?: 1, size));
}

void *xrealloc(void *memory, size_t size)
{
	return xreallocarray(memory, size, 1);
}

char *xstrdup(const char *text)
{
	return checked(strdup(text));
}

char *xstrndup(const char *text, size_t length)
{
	return checked(strndup(text, length));
}

char *xasprintf(const char *format, ...)
{
	va_list args;
	char *text;
	int length;

	va_start(args, format);
	length = vasprintf(&text, format, args);
	va_end(args);
	return checked(length < 0 ? NULL : text);
}
