// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "model/names.h"
#include "util/alloc.h"
#include "util/error.h"

u32 names_add(struct names *names, const char *text)
{
	u32 hash = hash_string(text);

	hash_for_each_match(&names->index, hash, i)
		if (!strcmp(names->texts[i], text))
			return i;
	hash_add(&names->index, hash, names->count);
	*array_push(names->texts, names->count) = xstrdup(text);
	return names->count - 1;
}

u32 names_addf(struct names *names, const char *format, ...)
{
	va_list args;
	char *text;
	u32 number;

	va_start(args, format);
	if (vasprintf(&text, format, args) < 0)
		die("out of memory");
	va_end(args);
	number = names_add(names, text);
	free(text);
	return number;
}

void names_free(struct names *names)
{
	for (u32 i = 0; i < names->count; i++)
		free(names->texts[i]);
	free(names->texts);
	hash_free(&names->index);
	*names = (struct names){};
}
