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

static bool same_name(const struct jit_map *map, const struct symbol *a, const struct symbol *b)
{
	return a->name && b->name && !strcmp(a->name, b->name);
}

static bool same_code(const struct jit_map *map, const struct symbol *a, const struct symbol *b)
{
	return a->start == b->start && a->end == b->end && same_name(map, a, b) &&
	       map->dump.codes[a->rank - 1].body->hash == map->dump.codes[b->rank - 1].body->hash;
}

/*
 * Cuts the listed ranges into pieces that do not overlap. Going up through them,
 * @owner is the one that reaches furthest, and all below @done is in the table.
 * Whatever a range shares with an earlier one, it shares with @owner.
 */
static void make_pieces(const struct jit_map *map, struct symbol_table *table,
			struct symbol_table *listed, typeof(same_name) is_same)
{
	struct symbol owner = {};
	u64 done = 0;

	if (listed->count)
		qsort(listed->symbols, listed->count, sizeof(*listed->symbols), compare_starts);
	symbol_table_free(table);
	for (size_t i = 0; i <= listed->count; i++) {
		const struct symbol last = { .start = ~0ULL, .end = ~0ULL };
		const struct symbol *next = i < listed->count ? &listed->symbols[i] : &last;
		struct symbol own = { max(done, owner.start), min(owner.end, next->start),
				      .name = owner.name, .rank = owner.rank };
		struct symbol shared = { max(done, next->start), .end = min(owner.end, next->end) };

		if (next->start < owner.end && is_same(map, &owner, next)) {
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
	symbol_table_sort(table);
}

static void make_tables(struct jit_map *map)
{
	struct symbol_table listed = {};

	for (u32 i = 0; i < map->dump.nr_codes; i++) {
		const struct jit_code *code = &map->dump.codes[i];

		symbol_table_add(&listed, &(struct symbol){
			code->start, code->end, code->body ? code->body->name : NULL, .rank = i + 1,
		});
	}
	make_pieces(map, &map->codes, &listed, same_code);
	for (size_t i = 0; i < map->lines.count; i++)
		symbol_table_add(&listed, &map->lines.symbols[i]);
	make_pieces(map, &map->table, &listed, same_name);
	symbol_table_free(&listed);
}

void jit_map_read(struct jit_map *map, FILE *file)
{
	char *line = NULL;
	size_t size = 0;

	while (getline(&line, &size, file) > 0)
		read_line(&map->lines, line);
	free(line);
	make_tables(map);
}

off_t jit_map_read_dump(struct jit_map *map, FILE *file, off_t from)
{
	from = jit_dump_read(&map->dump, file, from);
	make_tables(map);
	return from;
}

const struct jit_code *jit_map_code(const struct jit_map *map, u64 address)
{
	const struct symbol *code = symbol_table_find(&map->codes, address);
	const struct symbol *named = symbol_table_find(&map->table, address);

	return code && code->name && named && named->name ? &map->dump.codes[code->rank - 1] : NULL;
}

void jit_map_free(struct jit_map *map)
{
	for (size_t i = 0; i < map->lines.count; i++)
		free((char *)map->lines.symbols[i].name);
	symbol_table_free(&map->lines);
	symbol_table_free(&map->codes);
	symbol_table_free(&map->table);
	jit_dump_free(&map->dump);
}
