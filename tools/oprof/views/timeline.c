// SPDX-License-Identifier: GPL-2.0
/* oprof timeline: what ran when. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "commands.h"
#include "model/activity.h"
#include "model/intervals.h"
#include "model/select.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/options.h"
#include "views/grid.h"
#include "views/ranking.h"

#define ROWS_DEFAULT	10
#define SPANS_SHOWN	5
#define CELLS_DEFAULT	60
#define CELLS_MIN	20
#define CELLS_MAX	1000
/* From nothing to the busiest cell. */
#define SHADES		"_.:-=+*#@"

static const char help[] =
	"Usage: oprof timeline [OPTION]...\n"
	"Draw a recording's activity over time, and point out what is unlike the rest.\n\n"
	MODEL_HELP
	"\nWhat to show:\n"
	"  -b, --by KEYS          function (the default), line, image, command, thread, cpu,\n"
	"                         cgroup, unit or container; or several, with commas\n"
	"  -n, --limit N          draw the first N rows (default: 10)\n"
	"  -w, --width N          in that many cells\n"
	TERMINAL_HELP
	"\n" SELECT_HELP
	"\nExamples:\n"
	"  oprof timeline\n"
	"  oprof timeline --by thread --time 10-20\n";

struct chart {
	struct model_options inputs;
	struct selection selection;
	struct terminal terminal;
	u32 keys, limit, nr_cells;
	struct model model;
	u64 start, end;
};

static void parse_options(struct chart *chart, int argc, char **argv)
{
	static const struct option options[] = {
		{ "by",		required_argument,	NULL, 'b' },
		{ "limit",	required_argument,	NULL, 'n' },
		{ "width",	required_argument,	NULL, 'w' },
		COLOUR_OPTION,
		NO_PAGER_OPTION,
		{}
	};
	int option;

	while ((option = selection_option_next(argc, argv, options, help, &chart->inputs,
					       &chart->selection)) != -1) {
		if (option == 'b')
			chart->keys |= keys_parse("--by", optarg);
		else if (option == 'n')
			chart->limit = option_number("--limit", optarg, 1, UINT32_MAX);
		else if (option == 'w')
			chart->nr_cells = option_number("--width", optarg, CELLS_MIN, CELLS_MAX);
		else
			terminal_option(&chart->terminal, option);
	}
	if (optind < argc)
		usage_error("timeline takes no operand such as '%s'; name a recording with -i",
			    argv[optind]);
	if (chart->selection.nr_event_names > 1)
		usage_error("timeline draws one event at a time");
	chart->keys = chart->keys ?: keys_parse("--by", "function");
	chart->limit = chart->limit ?: ROWS_DEFAULT;
}

/* Add @weight to the cells that @epoch overlaps. */
static void spread(const struct chart *chart, double *cells, const struct epoch *epoch, u64 weight)
{
	double scale = chart->nr_cells / (double)(chart->end - chart->start);
	double from = (double)(epoch->start - chart->start) * scale;
	double to = (double)(epoch->end - chart->start) * scale;

	for (u32 i = (u32)from; i < chart->nr_cells && i < to; i++)
		cells[i] += (double)weight * (fmin(to, i + 1.0) - fmax(from, i)) / (to - from);
}

/* For NO_ROW, all rows together. To be freed. */
static double *cells_of(const struct chart *chart, const struct activity *activity, u32 row)
{
	const struct timeline *timeline = &chart->model.profile.timeline;
	double *cells = xcalloc(chart->nr_cells, sizeof(*cells));

	for (u32 i = 0; i < timeline->nr_epochs; i++) {
		u64 weight = 0;

		for_each_slice(slice, &timeline->epochs[i]) {
			u32 its_row = activity->stack_rows[slice->stack];

			if (its_row != NO_ROW && (row == NO_ROW || row == its_row))
				weight += slice->weight;
		}
		spread(chart, cells, &timeline->epochs[i], weight);
	}
	return cells;
}

static void draw_cells(struct grid *grid, const struct chart *chart, const double *cells,
		       double most)
{
	const size_t darkest = strlen(SHADES) - 1;
	char text[CELLS_MAX + 1] = {};

	for (u32 i = 0; i < chart->nr_cells; i++)
		text[i] = SHADES[min_t(size_t, ceil(cells[i] / most * (double)darkest - 0.01), darkest)];
	grid_number(grid, PLAIN, "%s", text);
}

static void add_axis(struct grid *grid, const struct chart *chart)
{
	const struct time_kept *time = &chart->model.time;
	char *left = xasprintf("|%.1fs", seconds_into_run(time, chart->start));
	char *axis = xasprintf("%s%*.1fs|", left, max((int)(chart->nr_cells - strlen(left)) - 2, 0),
			       seconds_into_run(time, chart->end));

	/* In a pipe, a title with blanks would be escaped. */
	for (char *blank = strchr(axis, ' '); blank && *blank == ' '; blank++)
		*blank = '-';
	grid_column(grid, axis, true);
	free(axis);
	free(left);
}

static void draw_rows(const struct chart *chart, const struct activity *activity)
{
	struct ranking ranking = { .table = activity->table, .limit = chart->limit };
	struct grid grid = { .terminal = &chart->terminal };
	double *cells = cells_of(chart, activity, NO_ROW), most = 1;
	const struct table *table = &ranking.table;

	for (u32 i = 0; i < chart->nr_cells; i++)
		most = max(most, cells[i]);
	grid_column(&grid, "Share", true);
	add_axis(&grid, chart);
	grid_share(&grid, 100);
	draw_cells(&grid, chart, cells, most);
	free(cells);
	for_each_label(key, chart->keys) {
		grid_column(&grid, key_title(key), false);
		grid_name(&grid, BOLD, "", "[all]");
	}

	ranking_sort(&ranking);
	for (u32 i = 0; i < ranking.nr_rows; i++) {
		const struct row *row = ranking.rows[i];

		cells = cells_of(chart, activity, row - table->rows);
		grid_share(&grid, table_share(table, row->self, 0));
		draw_cells(&grid, chart, cells, most);
		free(cells);
		for_each_label(key, chart->keys) {
			grid_name(&grid, PLAIN, "", row_label(table, row, key));
		}
	}
	grid_print(&grid, stdout);
	grid_free(&grid);
	free(ranking.rows);
}

/* Seconds into a series would mean something else once its oldest recording has gone. */
static char *options_for(const struct model *model, u64 from, u64 to)
{
	char dates[2][DATE_SIZE];

	if (model->profile.is_series)
		return xasprintf("--since '%s' --until '%s'", format_date(dates[0], from),
				 format_date(dates[1], to));
	return xasprintf("--time %.3f-%.3f", seconds_into_run(&model->time, from),
			 seconds_into_run(&model->time, to));
}

static void note_span(struct notes *notes, const struct chart *chart, const struct table *table,
		      const struct span *span)
{
	const struct epoch *epochs = chart->model.profile.timeline.epochs;
	char *when = options_for(&chart->model, epochs[span->first].start, epochs[span->end - 1].end);
	const struct row *row = span->row == NO_ROW ? NULL : &table->rows[span->row];
	double inside = (double)span->all_inside.weight;

	if (row)
		notes_add(notes, false, "  %s: %s has %.1f%%, and %.1f%% at other times", when,
			  row_label(table, row, 31 - __builtin_clz(chart->keys)),
			  percent(span->inside.weight, span->all_inside.weight),
			  percent(row->self->weight - span->inside.weight,
				  table->sums->weight - span->all_inside.weight));
	else
		notes_add(notes, false, "  %s: a lull, with %.0f%% of the usual activity", when,
			  100 * inside / (inside + span->excess));
	free(when);
}

static void print_spans(const struct chart *chart, const struct activity *activity)
{
	struct notes notes = {};
	u32 count;
	struct span *spans = activity_find_spans(activity, &count);

	notes_add(&notes, false, count ? "Most unlike the rest; 'oprof report' and 'oprof diff' take these:" :
					 "No part of the run stands out");
	for (u32 i = 0; i < count && i < SPANS_SHOWN; i++)
		note_span(&notes, chart, &activity->table, &spans[i]);
	notes_print(&notes, &chart->terminal, stdout);
	notes_free(&notes);
	free(spans);
}

static void print_header(struct chart *chart, u32 event)
{
	time_t seconds = (time_t)(chart->start / NSEC_PER_SEC);
	struct notes notes = {};
	struct tm date = {};
	char clock[32];

	localtime_r(&seconds, &date);
	strftime(clock, sizeof(clock), "%F %T", &date);
	note_event(&notes, &chart->model.profile, event);
	note_losses(&notes, &chart->model);
	notes_add(&notes, false, "From %s; each cell is %.3g s, shaded " SHADES " up to the busiest",
		  clock, (double)(chart->end - chart->start) / NSEC_PER_SEC / chart->nr_cells);
	notes_print(&notes, &chart->terminal, stdout);
	notes_free(&notes);
}

static int draw(struct chart *chart, u32 event)
{
	struct model *model = &chart->model;
	const struct timeline *timeline = &model->profile.timeline;
	struct activity activity;

	if (timeline_check(&model->profile) || keys_check(model, chart->keys) ||
	    selection_apply(&chart->selection, model))
		return -1;
	chart->start = timeline->epochs[0].start;
	for (u32 i = 0; i < timeline->nr_epochs; i++)
		chart->end = max(chart->end, timeline->epochs[i].end);
	activity_init(&activity, model, chart->keys, event);
	model_warn(model);

	terminal_open(&chart->terminal);
	if (!chart->nr_cells && chart->terminal.width)
		chart->nr_cells = min_t(size_t, max_t(size_t, chart->terminal.width / 2, CELLS_MIN),
					CELLS_MAX);
	chart->nr_cells = chart->nr_cells ?: CELLS_DEFAULT;
	print_header(chart, event);
	draw_rows(chart, &activity);
	print_spans(chart, &activity);
	activity_free(&activity);
	return 0;
}

int cmd_timeline(int argc, char **argv)
{
	struct chart chart = {};
	u32 *events, nr_events;
	int error;

	parse_options(&chart, argc, argv);
	error = model_load(&chart.model, &chart.inputs);
	if (!error) {
		events = selection_events(&chart.selection, &chart.model, &nr_events);
		if (events && !nr_events)
			pr_err("the recording has no samples");
		error = !events || !nr_events || draw(&chart, events[0]);
		free(events);
		model_free(&chart.model);
	}
	selection_free(&chart.selection);
	return !!error;
}
