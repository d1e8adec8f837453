/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of an ELF file that say where its functions are. */
#ifndef OPROF_SYMBOLS_READERS_H
#define OPROF_SYMBOLS_READERS_H

#include <elfutils/libdwfl.h>

#include "symbols/table.h"

/*
 * Adds the best symbols that @module has: .symtab, or else .dynsym and
 * MiniDebugInfo. Returns whether local functions are named.
 */
bool read_symtab(struct Dwfl_Module *module, struct symbol_table *table);

/* Adds each PLT stub, under the name of what it jumps to. */
void read_plt(Elf *elf, const struct symbol_table *functions, struct symbol_table *table);

/* Adds a nameless range for each function that .eh_frame describes. */
void read_eh_frame(Elf *elf, struct symbol_table *table);

#endif
