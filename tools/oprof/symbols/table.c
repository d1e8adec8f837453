// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "symbols/table.h"
#include "util/alloc.h"

void symbol_table_add(struct symbol_table *table, const struct symbol *symbol)
{
	*array_push(table->symbols, table->count) = *symbol;
}

/* By address; at one address, the preferred name first. */
static int compare_symbols(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	if (a->is_label != b->is_label)
		return a->is_label ? 1 : -1;
	if (a->end != b->end)
		return a->end > b->end ? -1 : 1;
	if (a->rank != b->rank)
		return a->rank < b->rank ? -1 : 1;
	return a->name && b->name ? strcmp(a->name, b->name) : 0;
}

static const struct symbol *innermost(const struct symbol *symbol, u64 address)
{
	while (symbol && symbol->end <= address)
		symbol = symbol->enclosing;
	return symbol;
}

void symbol_table_sort(struct symbol_table *table)
{
	struct symbol *last = NULL;
	size_t kept = 0;

	if (!table->count)
		return;
	qsort(table->symbols, table->count, sizeof(*last), compare_symbols);

	for (size_t i = 0; i < table->count; i++) {
		struct symbol next = table->symbols[i];

		if (last && last->start == next.start && (next.is_label || last->end == next.end))
			continue;
		if (last && last->is_label && last->end > next.start)
			last->end = next.start;
		next.enclosing = innermost(last, next.start);
		if (next.is_label && next.enclosing)
			continue;
		last = &table->symbols[kept++];
		*last = next;
	}
	table->count = kept;
}

const struct symbol *symbol_table_find(const struct symbol_table *table, u64 address)
{
	size_t below = count_before(i, table->count, table->symbols[i].start <= address);

	return below ? innermost(&table->symbols[below - 1], address) : NULL;
}

void symbol_table_free(struct symbol_table *table)
{
	free(table->symbols);
	*table = (struct symbol_table){};
}
