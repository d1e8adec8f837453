// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "symbols/jit.h"
#include "util/alloc.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Takes a hexadecimal number and the blanks around it. */
static bool take_number(char **text, u64 *value)
{
	char *start = *text + strspn(*text, " \t"), *end;

	if (!isxdigit((unsigned char)*start))
		return false;
	errno = 0;
	*value = strtoull(start, &end, 16);
	*text = end + strspn(end, " \t");
	return !errno && *text != end;
}

static void read_line(struct symbol_table *listed, char *line)
{
	u64 start, size;
	size_t length;

	if (!strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		line += strlen(BYTE_ORDER_MARK);
	if (!take_number(&line, &start) || !take_number(&line, &size) || start + size <= start)
		return;
	length = strlen(line);
	while (length && (line[length - 1] == '\n' || line[length - 1] == '\r'))
		length--;
	if (!length)
		return;

	symbol_table_add(listed, &(struct symbol){
		.start = start,
		.end = start + size,
		.name = xstrndup(line, length),
	});
}

static int compare_starts(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start);
}

/*
 * Cuts the listed ranges into pieces that do not overlap. Going up through them,
 * @owner is the one that reaches furthest, and all below @done is in the table.
 * Whatever a range shares with an earlier one, it shares with @owner.
 */
static void add_pieces(struct symbol_table *table, const struct symbol_table *listed)
{
	struct symbol owner = {};
	u64 done = 0;

	for (size_t i = 0; i <= listed->count; i++) {
		const struct symbol last = { .start = ~0ULL, .end = ~0ULL, .name = "" };
		const struct symbol *next = i < listed->count ? &listed->symbols[i] : &last;
		struct symbol own = { max(done, owner.start), min(owner.end, next->start),
				      .name = owner.name };
		struct symbol shared = { max(done, next->start), .end = min(owner.end, next->end) };

		if (owner.name && next->start < owner.end && !strcmp(owner.name, next->name)) {
			owner.end = max(owner.end, next->end);
			continue;
		}
		if (own.start < own.end)
			symbol_table_add(table, &own);
		if (shared.start < shared.end)
			symbol_table_add(table, &shared);
		done = max(done, shared.end);
		if (next->end > owner.end)
			owner = *next;
	}
}

void jit_map_read(struct jit_map *map, FILE *file)
{
	struct symbol_table *listed = &map->listed;
	char *line = NULL;
	size_t size = 0;

	while (getline(&line, &size, file) > 0)
		read_line(listed, line);
	free(line);

	if (listed->count)
		qsort(listed->symbols, listed->count, sizeof(*listed->symbols), compare_starts);
	symbol_table_free(&map->table);
	add_pieces(&map->table, listed);
	symbol_table_sort(&map->table);
}

void jit_map_free(struct jit_map *map)
{
	for (size_t i = 0; i < map->listed.count; i++)
		free((char *)map->listed.symbols[i].name);
	symbol_table_free(&map->listed);
	symbol_table_free(&map->table);
}
