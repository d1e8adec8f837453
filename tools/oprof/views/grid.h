/* SPDX-License-Identifier: GPL-2.0 */
/* Text in aligned columns. Add the columns, then the cells row by row. A zeroed grid is empty. */
#ifndef OPROF_VIEWS_GRID_H
#define OPROF_VIEWS_GRID_H

#include "views/terminal.h"

struct grid_cell {
	char *text;
	size_t width;
	enum colour colour;
	u32 prefix_length;
};

struct grid_column {
	char *title;
	bool is_number;		/* aligned to the right, and never cut */
	size_t width;
};

struct grid {
	const struct terminal *terminal;
	struct grid_column *columns;
	struct grid_cell *cells;
	u32 nr_columns;
	size_t nr_cells;
};

void grid_column(struct grid *grid, const char *title, bool is_number);
__printf(3, 4) void grid_number(struct grid *grid, enum colour colour, const char *format, ...);
/* A percentage, coloured by how hot it is. */
void grid_share(struct grid *grid, double share);
/*
 * Any bytes, after the ASCII @prefix. For a program to split rows at their spaces, a pipe gets
 * none in any name but the last, and no empty name.
 */
void grid_name(struct grid *grid, enum colour colour, const char *prefix, const char *name);

/* The titles are a "#" line. Names are shortened as far as the terminal's width needs. */
void grid_print(struct grid *grid, FILE *out);
void grid_free(struct grid *grid);

#endif
