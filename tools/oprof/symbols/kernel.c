// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "symbols/kernel.h"
#include "util/alloc.h"

bool kernel_is_module_file(const char *image, const char *file)
{
	if (*image++ != '[')
		return false;
	for (; *image && *image != ']'; image++, file++)
		if (*image != (*file == '-' ? '_' : *file))
			return false;
	return !strcmp(file, ".ko") || !strncmp(file, ".ko.", strlen(".ko."));
}

static bool section_says(Elf *elf, const char *name, const char *prefix, const char *release)
{
	char *words = xasprintf("%s%s ", prefix, release);
	struct section section;
	bool found;

	found = section_by_name(elf, name, &section) &&
		memmem(section.data->d_buf, section.data->d_size, words, strlen(words));
	free(words);
	return found;
}

bool kernel_is_release(const struct binary *binary, const char *release)
{
	return release && (section_says(binary->elf, ".modinfo", "vermagic=", release) ||
			   section_says(binary->elf, ".rodata", "Linux version ", release));
}

void kernel_index_read(struct kernel_index *index, struct binary *binary)
{
	binary_read_symbols(binary, &index->symbols);
	for (u32 i = 0; i < index->symbols.count; i++)
		hash_add(&index->names, hash_string(index->symbols.symbols[i].name), i);
}

void kernel_index_free(struct kernel_index *index)
{
	symbol_table_free(&index->symbols);
	hash_free(&index->names);
}

/* kallsyms measures a function up to the next symbol, so its length takes in the padding. */
static bool has_length(struct binary *binary, const struct symbol *symbol, u32 length)
{
	const struct symbol *next, *last;

	next = symbol_table_find(binary_functions(binary), symbol->start + length);
	last = symbol_table_find(binary_functions(binary), symbol->start + length - 1);
	return next && next->start == symbol->start + length &&
	       (!last || last->start == symbol->start);
}

const struct symbol *kernel_index_find(const struct kernel_index *index, struct binary *binary,
				       const struct profile_symbol *wanted)
{
	const struct symbol *named = NULL, *fitting = NULL;
	unsigned int nr_named = 0, nr_fitting = 0;
	u32 hash = hash_string(wanted->name);

	hash_for_each_match(&index->names, hash, i) {
		const struct symbol *symbol = &index->symbols.symbols[i];

		if (strcmp(symbol->name, wanted->name) != 0)
			continue;
		named = symbol;
		nr_named++;
		if (wanted->length && has_length(binary, symbol, wanted->length)) {
			fitting = symbol;
			nr_fitting++;
		}
	}
	if (nr_named == 1)
		return named;
	return nr_fitting == 1 ? fitting : NULL;
}
