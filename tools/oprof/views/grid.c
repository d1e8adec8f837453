// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <string.h>

#include "symbols/outline.h"
#include "util/alloc.h"
#include "util/escape.h"
#include "views/grid.h"

#define GAP		2
#define NAME_WIDTH_MIN	6
/* One long name should not push every other row aside. */
#define PADDING_MAX	40

void grid_column(struct grid *grid, const char *title, bool is_number)
{
	struct grid_column *column = array_push(grid->columns, grid->nr_columns);

	column->title = escape(title, " ");
	column->is_number = is_number;
	column->width = text_width(column->title);
}

static void add_cell(struct grid *grid, enum colour colour, char *text)
{
	struct grid_column *column = &grid->columns[grid->nr_cells % grid->nr_columns];
	size_t width = text_width(text);

	column->width = max(column->width, width);
	*array_push(grid->cells, grid->nr_cells) = (struct grid_cell){ text, width, colour, 0 };
}

void grid_number(struct grid *grid, enum colour colour, const char *format, ...)
{
	char text[64];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	add_cell(grid, colour, xstrdup(text));
}

void grid_share(struct grid *grid, double share)
{
	grid_number(grid, share >= 5 ? RED : share >= 0.5 ? GREEN : PLAIN, "%.2f%%", share);
}

void grid_name(struct grid *grid, enum colour colour, const char *prefix, const char *name)
{
	bool is_last = (grid->nr_cells + 1) % grid->nr_columns == 0;
	char *text = escape(*name ? name : "\"\"", is_last || grid->terminal->width ? "" : " ");

	add_cell(grid, colour, *prefix ? xasprintf("%s%s", prefix, text) : xstrdup(text));
	grid->cells[grid->nr_cells - 1].prefix_length = strlen(prefix);
	free(text);
}

/* 0 if there is none. */
static size_t width_limit(const struct grid *grid)
{
	return grid->terminal->full_names ? 0 : grid->terminal->width;
}

/* The last column says most, so it counts as a third as wide as it is. */
static struct grid_column *widest_name(struct grid *grid)
{
	struct grid_column *widest = NULL;
	size_t greatest = 0;

	for (u32 i = 0; i < grid->nr_columns; i++) {
		struct grid_column *column = &grid->columns[i];
		size_t claim = column->width * (i == grid->nr_columns - 1 ? 1 : 3);

		if (!column->is_number && column->width > NAME_WIDTH_MIN && claim > greatest) {
			widest = column;
			greatest = claim;
		}
	}
	return widest;
}

static void fit_columns(struct grid *grid)
{
	size_t limit = width_limit(grid), used = 0;
	struct grid_column *widest;

	for (u32 i = 0; i < grid->nr_columns; i++) {
		struct grid_column *column = &grid->columns[i];

		if (!column->is_number)
			column->width = min_t(size_t, column->width, limit ?: PADDING_MAX);
		used += GAP + column->width;
	}
	for (; limit && used > limit && (widest = widest_name(grid)); used--)
		widest->width--;
}

static void pad(size_t count, FILE *out)
{
	while (count--)
		putc_unlocked(' ', out);
}

/* A deep tree's lines may take only half of the room from a name. To be freed. */
static char *shorten_cell(const struct grid_cell *cell, size_t room)
{
	const char *name = cell->text + cell->prefix_length;
	size_t kept = cell->prefix_length <= max_t(size_t, room / 2, NAME_WIDTH_MIN) ?
		      cell->prefix_length : room / 2;
	char *shorter = name_shorten(name, room - min(room, kept));
	char *text = xasprintf("%.*s%s", (int)kept, name - kept, shorter);

	if (kept < cell->prefix_length)
		memcpy(text, ELISION, min(kept, sizeof(ELISION) - 1));
	free(shorter);
	return text;
}

static void print_cell(const struct grid *grid, u32 position, const struct grid_cell *cell,
		       FILE *out)
{
	const struct grid_column *column = &grid->columns[position];
	bool is_long = width_limit(grid) && cell->width > column->width;
	char *shorter = is_long ? shorten_cell(cell, column->width) : NULL;
	const char *text = shorter ?: cell->text;
	size_t width = shorter ? text_width(shorter) : cell->width, length = strlen(text);
	bool cut = is_long && width > column->width && width > strlen(ELISION);
	size_t padding;

	if (cut) {
		width = max(column->width, strlen(ELISION)) - strlen(ELISION);
		length = text_fit(text, &width);
		width += strlen(ELISION);
	}
	padding = column->width > width ? column->width - width : 0;

	pad((position ? GAP : GAP - 1) + (column->is_number ? padding : 0), out);
	terminal_write(grid->terminal, cell->colour, text, length, out);
	free(shorter);
	if (cut)
		fputs(ELISION, out);
	if (position == grid->nr_columns - 1)
		fputc('\n', out);
	else if (!column->is_number)
		pad(padding, out);
}

void grid_print(struct grid *grid, FILE *out)
{
	fit_columns(grid);
	fputc('#', out);
	for (u32 i = 0; i < grid->nr_columns; i++) {
		char *title = grid->columns[i].title;

		print_cell(grid, i, &(struct grid_cell){ title, text_width(title), BOLD, 0 }, out);
	}
	for (size_t row = 0; row < grid->nr_cells && !ferror(out); row += grid->nr_columns) {
		fputc(' ', out);
		for (u32 i = 0; i < grid->nr_columns; i++)
			print_cell(grid, i, &grid->cells[row + i], out);
	}
}

void grid_free(struct grid *grid)
{
	for (u32 i = 0; i < grid->nr_columns; i++)
		free(grid->columns[i].title);
	for (size_t i = 0; i < grid->nr_cells; i++)
		free(grid->cells[i].text);
	free(grid->columns);
	free(grid->cells);
}
