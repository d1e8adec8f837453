// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <string.h>

#include "util/alloc.h"
#include "util/escape.h"
#include "views/grid.h"

#define GAP		2
#define CUT_MARK	".."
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
	*array_push(grid->cells, grid->nr_cells) = (struct grid_cell){ text, width, colour };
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
	free(text);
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
	size_t limit = grid->terminal->width, used = 0;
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

static void print_cell(const struct grid *grid, u32 position, const struct grid_cell *cell,
		       FILE *out)
{
	const struct grid_column *column = &grid->columns[position];
	size_t width = cell->width, length = strlen(cell->text);
	bool cut = grid->terminal->width && width > column->width && width > strlen(CUT_MARK);
	size_t padding;

	if (cut) {
		width = max(column->width, strlen(CUT_MARK)) - strlen(CUT_MARK);
		length = text_fit(cell->text, &width);
		width += strlen(CUT_MARK);
	}
	padding = column->width > width ? column->width - width : 0;

	pad((position ? GAP : GAP - 1) + (column->is_number ? padding : 0), out);
	terminal_write(grid->terminal, cell->colour, cell->text, length, out);
	if (cut)
		fputs(CUT_MARK, out);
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

		print_cell(grid, i, &(struct grid_cell){ title, text_width(title), BOLD }, out);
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
