// SPDX-License-Identifier: GPL-2.0
/* oprof report: each event's samples by function, hottest first. */
#include <string.h>

#include "commands.h"
#include "util/alloc.h"
#include "util/escape.h"
#include "util/options.h"
#include "views/header.h"

static const char help[] =
	"Usage: oprof report [OPTION]...\n"
	"Show where a recording's samples fell, by function.\n\n"
	MODEL_HELP
	"\nExamples:\n"
	"  oprof report\n"
	"  oprof report -i board.data --sysroot /srv/board\n";

struct row {
	const struct function *function;
	u64 samples;
	u64 weight;
};

static int hottest_first(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	if (a->weight != b->weight)
		return a->weight > b->weight ? -1 : 1;
	return strcmp(a->function->name, b->function->name);
}

static void print_row(const struct model *model, const struct row *row, u64 total)
{
	char *image = escape(image_short_name(&model->profile.images[row->function->image]), "");

	printf("%6.2f%% %9llu  %-24s  ", total ? 100.0 * (double)row->weight / (double)total : 0,
	       row->samples, image);
	fputs_escaped(row->function->name, "", stdout);
	putchar('\n');
	free(image);
}

static void report_event(const struct model *model, u32 event)
{
	const struct profile *profile = &model->profile;
	u32 nr_rows = model_nr_functions(model);
	struct row *rows = xcalloc(nr_rows + 1, sizeof(*rows));
	u64 total = 0;

	for (u32 i = 0; i < nr_rows; i++)
		rows[i].function = model_function(model, i);
	for (u32 i = 0; i < profile->nr_stacks; i++) {
		const struct profile_stack *stack = &profile->stacks[i];
		struct row *row = &rows[model_leaf(model, stack)];

		if (profile->contexts[stack->context].event != event)
			continue;
		row->samples += stack->samples;
		row->weight += stack->weight;
		total += stack->weight;
	}
	qsort(rows, nr_rows, sizeof(*rows), hottest_first);

	print_event_header(&profile->events[event], stdout);
	printf("#%6s %9s  %-24s  %s\n", "Share", "Samples", "Image", "Function");
	for (u32 i = 0; i < nr_rows; i++)
		if (rows[i].samples)
			print_row(model, &rows[i], total);
	free(rows);
}

int cmd_report(int argc, char **argv)
{
	static const struct option options[] = { {} };
	struct model_options inputs = {};
	struct model model;

	model_option_next(argc, argv, options, help, &inputs);
	if (optind < argc)
		usage_error("report takes no operand such as '%s'; name a recording with -i",
			    argv[optind]);
	if (model_load(&model, &inputs))
		return 1;

	model_warn(&model);
	print_losses(&model.profile, stdout);
	for (u32 event = 0; event < model.profile.nr_events; event++)
		report_event(&model, event);
	print_symbol_advice(&model, stdout);
	model_free(&model);
	return 0;
}
