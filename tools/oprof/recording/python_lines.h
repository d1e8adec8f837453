/* SPDX-License-Identifier: GPL-2.0 */
/* CPython's co_linetable, as it has been since 3.11. */
#ifndef OPROF_RECORDING_PYTHON_LINES_H
#define OPROF_RECORDING_PYTHON_LINES_H

#include "util/base.h"

/* A zeroed one is empty. */
struct python_lines {
	struct python_span *spans;
	u32 count;
};

/* Replaces what @lines held. @bytes may be cut short, or be anything at all. */
void python_lines_read(struct python_lines *lines, u32 first_line, const u8 *bytes, size_t size);
/* The line of a 2-byte unit of bytecode; 0 if it has none. */
u32 python_line_at(const struct python_lines *lines, u32 unit);
void python_lines_free(struct python_lines *lines);

#endif
