/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An open ELF file, with its debug file. Addresses are those that it was linked
 * at; for a kernel module, those that libdwfl gave its sections.
 */
#ifndef OPROF_SYMBOLS_BINARY_H
#define OPROF_SYMBOLS_BINARY_H

#include <elfutils/libdwfl.h>

#include "symbols/section.h"
#include "symbols/table.h"

struct source_index;

struct binary {
	char *path;		/* the file that was opened, which may be a kept copy */
	Elf *elf;
	Dwfl_Module *module;
	struct segments segments;
	/* These are set once binary_debug_file() has looked for them. */
	char *debug_file;
	char *shared_debug_file;	/* what dwz moved out of several debug files */

	/* The rest is private, and is read when first needed. */
	Dwfl *dwfl;
	Dwfl_Callbacks callbacks;
	char *debug_path;
	struct symbol_table functions, stubs, frames;
	struct source_index *source;
	bool have_functions, have_nameless, names_locals;
};

/**
 * binary_open() - open an ELF file, compressed or not
 * @path: the file
 * @home: where it is normally installed; its debug link starts from there
 * @debug_path: where to look for its debug file, in libdwfl's notation
 *
 * Return: NULL with errno set, to ENOEXEC for something other than ELF.
 */
struct binary *binary_open(const char *path, const char *home, const char *debug_path);
void binary_close(struct binary *binary);

/* Returns the length, which is 0 if the file has no build ID. */
size_t binary_build_id(const struct binary *binary, const u8 **build_id);

/* The separate debug file, or NULL if none is needed or none was found. */
const char *binary_debug_file(struct binary *binary);
size_t binary_shared_debug_id(struct binary *binary, const u8 **build_id);

/* The named functions, in order of address. */
const struct symbol_table *binary_functions(struct binary *binary);

/* The function or stub around @address, or NULL. Its name is NULL if it was stripped. */
const struct symbol *binary_symbol_at(struct binary *binary, u64 address);

#endif
