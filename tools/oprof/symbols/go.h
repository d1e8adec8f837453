/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Names, lines and frames from the table that Go's runtime keeps for its tracebacks,
 * which stripping leaves in place. This is its layout from Go 1.18 on.
 */
#ifndef OPROF_SYMBOLS_GO_H
#define OPROF_SYMBOLS_GO_H

#include <gelf.h>

#include "symbols/source.h"
#include "symbols/table.h"

struct go_table;

/* NULL if @elf has none. To be freed with free(). */
struct go_table *go_table_open(Elf *elf);
void go_read_functions(const struct go_table *go, struct symbol_table *table);

/* From @start to @end, the function has this much on the stack since it was entered. */
struct go_frame {
	u64 start, end;
	s32 size;
	const char *function;
	bool is_outermost;
	bool sets_sp;	/* in some way that @size does not show */
};

void go_read_frames(const struct go_table *go, void (*add)(void *data, const struct go_frame *frame),
		    void *data);
/* Its file is NULL if there is no line for @address. */
struct source_frame go_source_at(const struct go_table *go, u64 address);

#endif
