/* SPDX-License-Identifier: GPL-2.0 */
/* Named address ranges, searched by address. */
#ifndef OPROF_SYMBOLS_TABLE_H
#define OPROF_SYMBOLS_TABLE_H

#include "util/base.h"

/**
 * struct symbol - a range of code
 * @start: its first address
 * @end: the address after its last
 * @name: as the linker knows it, or NULL; the table does not own it
 * @enclosing: the nearest earlier range that reaches past @start
 * @rank: of several names for one address, the lowest wins
 * @is_label: the file gave no size, so @end is only an upper limit
 * @is_stub: a PLT entry that jumps to @name
 */
struct symbol {
	u64 start;
	u64 end;
	const char *name;
	const struct symbol *enclosing;
	unsigned int rank;
	bool is_label;
	bool is_stub;
};

struct symbol_table {
	struct symbol *symbols;
	size_t count;
};

void symbol_table_add(struct symbol_table *table, const struct symbol *symbol);

/* Call this between the last addition and the first search. */
void symbol_table_sort(struct symbol_table *table);

/* Returns the innermost range around @address, or NULL. */
const struct symbol *symbol_table_find(const struct symbol_table *table, u64 address);

void symbol_table_free(struct symbol_table *table);

#endif
