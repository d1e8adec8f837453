// SPDX-License-Identifier: GPL-2.0
#include <byteswap.h>
#include <string.h>

#include "sample/unwind/check.h"
#include "sample/unwind/rules.h"
#include "unwind/layout.h"
#include "unwind/table.h"
#include "util/alloc.h"

#define BLOCKS_MAX	(OPROF_UNWIND_SIZE_MAX / sizeof(u32))

struct layout {
	u32 *index, *rows;
	size_t nr_indexed, nr_rows;
	u64 first_block;
	u64 end;	/* of the last range, in the file */
};

static bool add_row(struct layout *layout, u64 offset, u32 rule)
{
	u64 block = offset >> OPROF_UNWIND_BLOCK_BITS;

	if (!layout->nr_indexed)
		layout->first_block = block;
	if (block > UINT32_MAX || block - layout->first_block >= BLOCKS_MAX)
		return false;
	while (layout->nr_indexed <= block - layout->first_block)
		*array_push(layout->index, layout->nr_indexed) = layout->nr_rows;
	if (!layout->nr_rows || OPROF_ROW_RULE(layout->rows[layout->nr_rows - 1]) != rule)
		*array_push(layout->rows, layout->nr_rows) =
			(u32)offset << OPROF_UNWIND_RULE_BITS | rule;
	return true;
}

/* Frames are offsets in the file, and segments are in the same order there as in memory. */
static bool add_ranges(struct layout *layout, const struct sketch *sketch)
{
	const struct ruled_range *range = sketch->ranges;

	for (size_t i = 0; i < sketch->nr_ranges; i++) {
		u64 offset;

		if (!segments_offset(&sketch->segments, range[i].start, &offset) ||
		    offset < layout->end || offset + (range[i].end - range[i].start) < offset)
			continue;
		if (layout->nr_rows && offset > layout->end && !add_row(layout, layout->end, 0))
			return false;
		if (!add_row(layout, offset, range[i].rule))
			return false;
		layout->end = offset + (range[i].end - range[i].start);
	}
	return add_row(layout, layout->end, 0);
}

struct oprof_unwind_table *table_lay_out(const struct sketch *sketch,
					 const struct oprof_python *python)
{
	size_t python_size = python ? sizeof(*python) : 0;
	size_t rules_size = sketch->nr_rules * sizeof(*sketch->rules);
	struct oprof_unwind_table *table = NULL;
	struct layout layout = {};
	bool fits = add_ranges(&layout, sketch);
	u64 size;

	*array_push(layout.index, layout.nr_indexed) = layout.nr_rows;
	size = sizeof(*table) + rules_size + (u64)(layout.nr_indexed + layout.nr_rows) * sizeof(u32) +
	       python_size;
	if (fits && size <= OPROF_UNWIND_SIZE_MAX) {
		void *next;

		table = xmalloc(size);
		*table = (struct oprof_unwind_table){
			.magic = OPROF_UNWIND_MAGIC,
			.version = OPROF_UNWIND_VERSION,
			.machine = sketch->machine->elf_machine,
			.size = size,
			.nr_rules = sketch->nr_rules,
			.first_block = layout.first_block,
			.nr_blocks = layout.nr_indexed - 1,
			.nr_rows = layout.nr_rows,
			.python_size = python_size,
		};
		next = mempcpy(table->rules, sketch->rules, rules_size);
		next = mempcpy(next, layout.index, layout.nr_indexed * sizeof(u32));
		next = mempcpy(next, layout.rows, layout.nr_rows * sizeof(u32));
		if (python)
			memcpy(next, python, python_size);
	}
	free(layout.index);
	free(layout.rows);
	return table;
}

void unwind_table_drop_python(struct oprof_unwind_table *table)
{
	if (!table->python_size)
		return;
	table->size -= table->python_size;
	table->python_size = 0;
	table->checksum = oprof_unwind_checksum(table);
}

static void swap_words(void *start, const void *end)
{
	for (u32 *word = start; (const void *)word < end; word++)
		*word = bswap_32(*word);
}

void unwind_table_swap(struct oprof_unwind_table *table)
{
	struct oprof_unwind_table *as_read = xmalloc(table->size), native = *table;
	void *end = (char *)table + table->size;

	for (u32 i = 0; i < native.nr_rules; i++)
		swap_words(&table->rules[i].cfa_offset, &table->rules[i + 1]);
	swap_words(&table->rules[native.nr_rules], end);
	swap_words(&table->size, &table->file_size);
	table->magic = bswap_32(native.magic);
	table->version = bswap_16(native.version);
	table->machine = bswap_16(native.machine);
	table->file_size = bswap_64(native.file_size);
	table->mtime_sec = (s64)bswap_64(native.mtime_sec);
	table->build_id_size = bswap_32(native.build_id_size);
	table->python_size = bswap_32(native.python_size);

	/* The checksum is of the words as the other machine will read them. */
	memcpy(as_read, table, native.size);
	swap_words(as_read, (char *)as_read + native.size);
	as_read->machine = native.machine;
	table->checksum = bswap_32(oprof_unwind_checksum(as_read));
	free(as_read);
}
