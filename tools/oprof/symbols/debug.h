/* SPDX-License-Identifier: GPL-2.0 */
/* A binary's DWARF, wherever and however it is stored. Each part is read when first needed. */
#ifndef OPROF_SYMBOLS_DEBUG_H
#define OPROF_SYMBOLS_DEBUG_H

#include "symbols/elf_file.h"
#include "util/base.h"

struct binary;

struct debug_data {
	char *path;		/* of the separate debug file */
	char *shared_path;	/* of what dwz moved out of several debug files */
	char *problem;		/* the first reason why some of it is not in use */

	/* private */
	struct elf_file *separate, *unpacked;
	Dwarf *dwarf, *shared;
	Elf *shared_elf;
	bool searched, loaded;
};

/* NULL if none is needed or none was found. */
struct elf_file *debug_separate_file(struct binary *binary);
/* NULL if there is none. */
Dwarf *debug_dwarf(struct binary *binary);

/* Frees @problem. */
void debug_note_problem(struct debug_data *debug, char *problem);
void debug_free(struct debug_data *debug);

#endif
