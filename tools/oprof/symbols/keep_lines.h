/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Picks the lines of a growing JIT map that cover given addresses. The map is
 * read once; an index of its ranges then says which lines to go back for.
 */
#ifndef OPROF_SYMBOLS_KEEP_LINES_H
#define OPROF_SYMBOLS_KEEP_LINES_H

#include <stdio.h>

#include "util/base.h"

#define JIT_MAP_SIZE_MAX	(256LL << 20)

/* A zeroed one is empty. */
struct line_picker {
	struct map_line *lines;
	size_t nr_lines;
	off_t indexed;		/* how far into the map */
	u64 *wanted;		/* ascending */
	size_t nr_wanted;
	bool has_news;
};

void picker_want(struct line_picker *picker, const u64 *addresses, size_t count);
/*
 * Writes to @out the lines among the first @size bytes of @map that have yet to be
 * picked. One without a newline counts only if the map @is_complete.
 */
void picker_pick(struct line_picker *picker, FILE *map, off_t size, bool is_complete, FILE *out);
/* What was picked has not been kept. */
void picker_unpick(struct line_picker *picker);
/* Begin another output. Addresses that have no line yet stay wanted. */
void picker_restart(struct line_picker *picker);
/* The next map is another file. */
void picker_forget_map(struct line_picker *picker);
void picker_free(struct line_picker *picker);

#endif
