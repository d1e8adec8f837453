/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What is known of one process's JIT code: from the perf-PID.map files in which compilers
 * list it, as "START SIZE name", and from jitdumps. A sample has no time of its own, so
 * memory that these give to different functions gets a range without a name.
 */
#ifndef OPROF_SYMBOLS_JIT_H
#define OPROF_SYMBOLS_JIT_H

#include "symbols/jit_code.h"
#include "symbols/table.h"

struct jit_map {
	struct symbol_table table;
	off_t followed, dump_followed;	/* how much has been read of files that may grow */

	/* private */
	struct symbol_table lines;	/* as they were; this owns their names */
	struct jit_dump dump;
	struct symbol_table codes;	/* a rank is a position in @dump, plus one */
};

/* Adds a file to @map, skipping lines that make no sense. */
void jit_map_read(struct jit_map *map, FILE *file);
/* See jit_dump_read(). */
off_t jit_map_read_dump(struct jit_map *map, FILE *file, off_t from);
/* NULL unless just one compilation is known to have been at @address. Lasts until a read. */
const struct jit_code *jit_map_code(const struct jit_map *map, u64 address);
void jit_map_free(struct jit_map *map);

#endif
