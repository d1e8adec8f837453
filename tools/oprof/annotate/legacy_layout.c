// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "annotate/disassemble.h"
#include "annotate/legacy_layout.h"
#include "legacy/heading.h"
#include "symbols/binary.h"
#include "util/alloc.h"
#include "util/escape.h"

#define COUNT_WIDTH 14

static void print_counts(const struct legacy_layout *layout, const struct count *counts, FILE *out)
{
	const struct count *totals = layout->listing.tally->totals;
	char percent[PERCENT_SIZE];

	for (u32 i = 0; i < layout->nr_events; i++) {
		u32 event = layout->events[i];

		if (counts)
			fprintf(out, "%6llu %s", counts[event].samples,
				legacy_percent(percent, counts[event].samples, totals[event].samples));
		else
			fprintf(out, "%*s", COUNT_WIDTH, "");
	}
}

static void print_line(const struct legacy_layout *layout, const struct count *counts,
		       const char *text, FILE *out)
{
	print_counts(layout, counts, out);
	fprintf(out, "%*s :", 2 * ((int)layout->nr_events - 1), "");
	fputs_code(text, false, out);
}

static void print_function_total(const struct legacy_layout *layout,
				 const struct subject *subject, FILE *out)
{
	fputs(" /* ", out);
	fputs_escaped(subject->function->name, "", out);
	fputs(" total: ", out);
	print_counts(layout, subject->counts, out);
	fputs(" */", out);
}

void legacy_print_total(const struct legacy_layout *layout, const struct source_file *file,
			FILE *out)
{
	fputs("/*\n * Total samples for file : \"", out);
	fputs_escaped(file->name, "", out);
	fputs("\"\n *\n * ", out);
	print_counts(layout, file->counts, out);
	fputs("\n */\n\n\n", out);
}

/* The functions that start in a file, by line. */
struct opening {
	unsigned int line;
	const struct subject *subject;
};

static int by_line(const void *left, const void *right)
{
	const struct opening *a = left, *b = right;

	return (a->line > b->line) - (a->line < b->line);
}

void legacy_print_source(const struct legacy_layout *layout, const struct source_file *file,
			 FILE *out)
{
	struct opening *openings = xcalloc(layout->nr_subjects + 1, sizeof(*openings));
	u32 count = 0, next = 0;

	for (u32 i = 0; i < layout->nr_subjects; i++) {
		const struct subject *subject = layout->subjects[i];

		if (subject->file && subject->line && !strcmp(subject->file, file->name))
			openings[count++] = (struct opening){ subject->line, subject };
	}
	qsort(openings, count, sizeof(*openings), by_line);

	for (unsigned int line = 1; line <= file->nr_lines; line++) {
		print_line(layout, source_counts(file, line), source_line(file, line), out);
		while (next < count && openings[next].line == line)
			print_function_total(layout, openings[next++].subject, out);
		fputc('\n', out);
	}
	free(openings);
}

static void print_source_of(struct legacy_layout *layout, const struct subject *subject,
			    u64 address, struct source_frame *shown, FILE *out)
{
	struct source_frame frames[SOURCE_DEPTH_MAX];
	struct source_file *file;

	if (!subject_source(subject, address, frames) || !frames[0].file || !frames[0].line ||
	    (frames[0].file == shown->file && frames[0].line == shown->line))
		return;
	*shown = frames[0];
	file = listing_file(&layout->listing, shown->file, subject);
	if (listing_read(&layout->listing, file)) {
		print_line(layout, NULL, source_line(file, shown->line), out);
		fputc('\n', out);
	}
}

void legacy_print_assembly(struct legacy_layout *layout, const struct subject *subject,
			   bool with_source, FILE *out)
{
	int digits = !subject->binary || gelf_getclass(subject->binary->elf) == ELFCLASS64 ? 16 : 8;
	struct source_frame shown = {};

	print_line(layout, NULL, "", out);
	fputc('\n', out);
	print_line(layout, NULL, "", out);
	fprintf(out, "%0*llx <", digits, subject->instructions[0].label);
	fputs_escaped(subject->function->name, "", out);
	fputs(">:", out);
	print_function_total(layout, subject, out);
	fputc('\n', out);

	for (u32 i = 0; i < subject->nr_instructions; i++) {
		const struct instruction *instruction = &subject->instructions[i];

		if (with_source)
			print_source_of(layout, subject, instruction->address, &shown, out);
		print_line(layout, instruction->counts, "", out);
		fprintf(out, "%8llx:\t", instruction->label);
		fputs_code(instruction->text, false, out);
		fputc('\n', out);
	}
}
