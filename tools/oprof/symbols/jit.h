/* SPDX-License-Identifier: GPL-2.0 */
/* The perf-PID.map files in which JIT compilers list their code, as "START SIZE name". */
#ifndef OPROF_SYMBOLS_JIT_H
#define OPROF_SYMBOLS_JIT_H

#include <stdio.h>

#include "symbols/table.h"

struct jit_map {
	struct symbol_table table;
	struct symbol_table listed;	/* the lines as they were; this owns the names */
	off_t followed;			/* how much has been read of a map that may grow */
};

/*
 * Adds a file to @map, skipping lines that make no sense. A map has no times, so
 * memory that held different functions in turn gets a range without a name.
 */
void jit_map_read(struct jit_map *map, FILE *file);
void jit_map_free(struct jit_map *map);

#endif
