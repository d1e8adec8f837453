/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An open ELF file, with its debug file. Addresses are those that it was linked
 * at; for a kernel module, those that libdwfl gave its sections.
 */
#ifndef OPROF_SYMBOLS_BINARY_H
#define OPROF_SYMBOLS_BINARY_H

#include "symbols/debug.h"
#include "symbols/section.h"
#include "symbols/table.h"
#include "symbols/unpack.h"

struct go_table;
struct source_index;

struct binary {
	char *path;		/* the file that was opened, which may be a kept copy */
	struct span span;	/* the part of it */
	struct elf_file *file;
	Elf *elf;
	struct segments segments;
	struct debug_data debug;
	struct go_table *go;	/* NULL unless it is a Go program */

	/* The rest is private, and is read when first needed. */
	struct symbol_table functions, stubs, frames;
	struct source_index *source;
	bool have_functions, have_nameless, names_locals;
};

/* Opens an ELF file, compressed or not. See elf_file_open() for the rest. */
struct binary *binary_open(const char *path, struct span span, const char *home,
			   const char *debug_path);
void binary_close(struct binary *binary);

/* Returns the length, which is 0 if the file has no build ID. */
size_t binary_build_id(const struct binary *binary, const u8 **build_id);

/* Adds every name that it has for code. Returns whether local functions are named. */
bool binary_read_symbols(struct binary *binary, struct symbol_table *table);

/* The named functions, in order of address. */
const struct symbol_table *binary_functions(struct binary *binary);

/* The function or stub around @address, or NULL. Its name is NULL if it was stripped. */
const struct symbol *binary_symbol_at(struct binary *binary, u64 address);

/* How one of its symbols is shown, to be freed. */
char *binary_symbol_name(const struct binary *binary, const struct symbol *symbol);

/* Whether .eh_frame describes the code at @address. */
bool binary_can_unwind(struct binary *binary, u64 address);

#endif
