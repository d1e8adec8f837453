// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>

#include "legacy/heading.h"
#include "legacy/opreport_lines.h"

enum {
	VMA_WIDTH = 9,
	SAMPLES_WIDTH = 9,
	RUNNING_SAMPLES_WIDTH = 14,
	PERCENT_WIDTH = 9,
	RUNNING_PERCENT_WIDTH = 11,
	LOCATION_WIDTH = 28,
	NAME_WIDTH = 25,
};

/* A field's padding is written only when another follows, so no line ends in blanks. */
struct line {
	FILE *out;
	int padding;
};

static __printf(3, 4) void put_field(struct line *line, int width, const char *format, ...)
{
	va_list args;
	int length;

	fprintf(line->out, "%*s", line->padding, "");
	va_start(args, format);
	length = vfprintf(line->out, format, args);
	va_end(args);
	line->padding = max(width - length, 1);
}

void print_table_heading(const struct layout *layout)
{
	const struct opreport *report = layout->report;
	struct line line = { .out = report->out };

	if (report->no_header)
		return;
	if (report->show_address)
		put_field(&line, VMA_WIDTH, "vma");
	for (u32 i = 0; i < report->nr_columns; i++) {
		put_field(&line, SAMPLES_WIDTH, "samples");
		if (report->accumulated)
			put_field(&line, RUNNING_SAMPLES_WIDTH, "cum. samples");
		put_field(&line, PERCENT_WIDTH, "%%");
		if (report->accumulated)
			put_field(&line, RUNNING_PERCENT_WIDTH, "cum. %%");
	}
	if (report->debug_info)
		put_field(&line, LOCATION_WIDTH, "linenr info");
	if (layout->shows_image)
		put_field(&line, NAME_WIDTH, "image name");
	if (layout->shows_application)
		put_field(&line, NAME_WIDTH, "app name");
	put_field(&line, 0, "symbol name\n");
}

static void put_column(struct line *line, bool accumulated, struct figures figures, u32 column)
{
	u64 samples = figures.amounts[column].samples, whole = figures.whole[column].samples;
	u64 running = samples;
	char text[PERCENT_SIZE];

	if (figures.running) {
		figures.running[column] += samples;
		running = figures.running[column];
	}
	put_field(line, SAMPLES_WIDTH, "%llu", samples);
	if (accumulated)
		put_field(line, RUNNING_SAMPLES_WIDTH, "%llu", running);
	put_field(line, PERCENT_WIDTH, "%s", legacy_percent(text, samples, whole));
	if (accumulated)
		put_field(line, RUNNING_PERCENT_WIDTH, "%s", legacy_percent(text, running, whole));
}

void print_entry(const struct layout *layout, const char *indent, const struct entry *entry,
		 const char *suffix, struct figures figures)
{
	const struct opreport *report = layout->report;
	struct line line = { .out = report->out };

	fputs(indent, line.out);
	if (report->show_address)
		put_field(&line, VMA_WIDTH, "%0*llx", layout->vma_digits, entry->vma);
	for (u32 i = 0; i < report->nr_columns; i++)
		put_column(&line, report->accumulated, figures, i);
	if (report->debug_info)
		put_field(&line, LOCATION_WIDTH, "%s", entry->location ?: "(no location information)");
	if (entry->symbol) {
		if (layout->shows_image)
			put_field(&line, NAME_WIDTH, "%s", entry->image);
		if (layout->shows_application)
			put_field(&line, NAME_WIDTH, "%s", entry->application);
		put_field(&line, 0, "%s%s", entry->symbol, suffix);
	}
	fputc('\n', line.out);
}
