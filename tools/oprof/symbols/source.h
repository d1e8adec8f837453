/* SPDX-License-Identifier: GPL-2.0 */
/* Source lines and inlined calls, from DWARF; failing that, lines from Go's table. */
#ifndef OPROF_SYMBOLS_SOURCE_H
#define OPROF_SYMBOLS_SOURCE_H

#include "util/base.h"

#define SOURCE_DEPTH_MAX 64

struct binary;
struct source_index;

/**
 * struct source_frame - a position in one function, which may have been inlined
 * @function: its readable name; NULL for the outermost, which the symbol names
 * @file: an absolute path if the compiler recorded enough to make one; or NULL
 * @line: 0 if not known
 * @start_line: the line on which the function is defined; 0 if not known
 * @discriminator: the compiler's number for one of several pieces of a line
 * @linkage_name: the function's name as the compiler knows it; NULL without DWARF
 *
 * The strings last as long as the binary.
 */
struct source_frame {
	const char *function;
	const char *file;
	unsigned int line;
	unsigned int start_line;
	unsigned int discriminator;
	const char *linkage_name;
};

/* Fills in @frames, innermost first. Returns how many; 0 without debug information. */
unsigned int source_at(struct binary *binary, u64 address,
		       struct source_frame frames[SOURCE_DEPTH_MAX]);

/* Where the function around @address is defined; zeroes if that is not known. */
struct source_frame source_definition(struct binary *binary, u64 address);

void source_index_free(struct source_index *index);

#endif
