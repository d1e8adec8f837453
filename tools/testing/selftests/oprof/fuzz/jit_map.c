// SPDX-License-Identifier: GPL-2.0
/* Any bytes as a JIT map: an address gets a name only if all lines that cover it agree. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "symbols/jit.h"

#define LINES_MAX 64

static void read_map(struct jit_map *map, const u8 *data, size_t size)
{
	FILE *file = fmemopen((void *)data, size, "r");

	jit_map_read(map, file);
	fclose(file);
}

static void check_address(const struct jit_map *whole, const struct jit_map *lines, size_t count,
			  u64 address)
{
	const struct symbol *found = symbol_table_find(&whole->table, address);
	const char *name = NULL;
	bool agree = true;

	for (size_t i = 0; i < count; i++) {
		const struct symbol *line = symbol_table_find(&lines[i].table, address);

		if (!line)
			continue;
		agree &= !name || !strcmp(name, line->name);
		name = line->name;
	}
	assert(!found == !name);
	if (found && found->name)
		assert(agree && !strcmp(found->name, name));
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct jit_map whole = {}, lines[LINES_MAX] = {};
	size_t count = 0, at = 0;

	if (!size)
		return 0;
	read_map(&whole, data, size);
	while (at < size && count < LINES_MAX) {
		const u8 *end = memchr(data + at, '\n', size - at) ?: data + size - 1;

		read_map(&lines[count++], data + at, end + 1 - (data + at));
		at = end + 1 - data;
	}

	for (size_t i = 0; at == size && i < count; i++) {
		const struct symbol *line = lines[i].table.symbols;

		for (int before = 0; line && before < 2; before++) {
			check_address(&whole, lines, count, line->start - before);
			check_address(&whole, lines, count, line->end - before);
		}
	}
	for (size_t i = 0; i < count; i++)
		jit_map_free(&lines[i]);
	jit_map_free(&whole);
	return 0;
}
