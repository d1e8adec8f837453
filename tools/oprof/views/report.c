// SPDX-License-Identifier: GPL-2.0
/* oprof report: where a recording's samples fell. */
#include <string.h>

#include "commands.h"
#include "model/mend.h"
#include "model/select.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/options.h"
#include "views/advice.h"
#include "views/ranking.h"

/* In cells: what an event's columns take with its time, and what names need. */
#define EVENT_WIDTH	26
#define NAMES_WIDTH_MIN	24

static const char help[] =
	"Usage: oprof report [OPTION]...\n"
	"Show where a recording's samples fell, hottest first.\n\n"
	MODEL_HELP
	"\nWhat to show:\n"
	"  -b, --by KEYS          function (the default), line, image, command, thread, cpu,\n"
	"                         cgroup, unit or container; or several, with commas\n"
	"  -T, --total            also each row's share with all that it calls\n"
	"  -g, --stacks           also each function's callers (<-) and callees (->);\n"
	"                         --call-graph is the same\n"
	"      --callers NAME     only this function, with its callers\n"
	"      --callees NAME     only this function, with its callees\n"
	"      --tree             whole chains of calls, from the top; or up from the\n"
	"                         function of --callers, or down from that of --callees\n"
	"  -a, --absolute         time or events beside shares, as on a terminal\n"
	OWN_LINES_HELP
	"      --ratio A/B        also event A divided by event B\n"
	"  -s, --sort ORDER       self (the default), total, name or ratio\n"
	"  -t, --threshold PCT    leave out rows below this share\n"
	"  -n, --limit N          show only the first N rows\n"
	"      --json             for programs\n"
	FULL_NAMES_HELP TERMINAL_HELP
	"\n" SELECT_HELP
	"\nExamples:\n"
	"  oprof report\n"
	"  oprof report --by command,image --no-idle -t 1\n"
	"  oprof report --tree --callers malloc\n"
	"  oprof report --ratio cache-misses/instructions --by line\n"
	"  oprof report -i board.txt --sysroot /srv/board\n";

struct report {
	struct model_options inputs;
	struct selection selection;
	struct terminal terminal;
	struct ranking ranking;
	struct own_code own;
	const char *ratio;
	bool json, has_order, has_threshold;
};

enum { OPT_CALLERS = 0x100, OPT_CALLEES, OPT_TREE, OPT_RATIO, OPT_JSON };

static const struct option options[] = {
	{ "by",		required_argument,	NULL, 'b' },
	{ "total",	no_argument,		NULL, 'T' },
	{ "stacks",	no_argument,		NULL, 'g' },
	{ "call-graph",	no_argument,		NULL, 'g' },
	{ "callers",	required_argument,	NULL, OPT_CALLERS },
	{ "callees",	required_argument,	NULL, OPT_CALLEES },
	{ "tree",	no_argument,		NULL, OPT_TREE },
	{ "absolute",	no_argument,		NULL, 'a' },
	{ "ratio",	required_argument,	NULL, OPT_RATIO },
	{ "sort",	required_argument,	NULL, 's' },
	{ "threshold",	required_argument,	NULL, 't' },
	{ "limit",	required_argument,	NULL, 'n' },
	{ "json",	no_argument,		NULL, OPT_JSON },
	OWN_LINES_OPTION,
	FULL_NAMES_OPTION,
	COLOUR_OPTION,
	NO_PAGER_OPTION,
	{}
};

/* perf's --sort says what a row is. */
static void parse_sort(struct report *report, const char *text)
{
	if (is_key_list(text)) {
		report->ranking.table.keys |= keys_parse("--sort", text);
		return;
	}
	report->ranking.order = option_choice("--sort", text, order_names);
	report->has_order = true;
}

static void parse_option(struct report *report, int option)
{
	struct ranking *ranking = &report->ranking;

	switch (option) {
	case 'b':
		ranking->table.keys |= keys_parse("--by", optarg);
		break;
	case 'T':
		ranking->table.totals = true;
		break;
	case 'g':
		ranking->sides[CALLER] = "*";
		ranking->sides[CALLEE] = "*";
		break;
	case OPT_CALLERS:
	case OPT_CALLEES:
		ranking->sides[option == OPT_CALLERS ? CALLER : CALLEE] = optarg;
		break;
	case OPT_TREE:
		ranking->is_tree = true;
		break;
	case 'a':
		ranking->shows_amounts = true;
		break;
	case OWN_LINES:
		report->own = (struct own_code){ true, optarg };
		break;
	case OPT_RATIO:
		report->ratio = optarg;
		break;
	case 's':
		parse_sort(report, optarg);
		break;
	case 't':
		ranking->threshold = option_percent("--threshold", optarg);
		report->has_threshold = true;
		break;
	case 'n':
		ranking->limit = option_number("--limit", optarg, 1, UINT32_MAX);
		break;
	case OPT_JSON:
		report->json = true;
		break;
	default:
		terminal_option(&report->terminal, option);
	}
}

static void settle_tree(struct report *report)
{
	struct ranking *ranking = &report->ranking;
	const char **sides = ranking->sides;

	if (report->has_order && ranking->order != ORDER_TOTAL)
		usage_error("a tree is always in order of totals: leave out --sort");
	if (sides[CALLER] && sides[CALLEE] && strcmp(sides[CALLER], "*") != 0)
		usage_error("a tree goes one way: give it only --callers or --callees");
	if (sides[CALLEE] || !sides[CALLER]) {
		sides[CALLEE] = sides[CALLEE] ?: "*";
		sides[CALLER] = NULL;
	}
	if (!report->has_threshold)
		ranking->threshold = -1;
}

static void refuse_operand(const struct report *report, const char *operand)
{
	static const char *const perf_graphs[] = { "graph", "fractal", "flat", "caller", "callee" };

	for (size_t i = 0; report->ranking.sides[CALLER] && i < ARRAY_SIZE(perf_graphs); i++)
		if (!strncmp(operand, perf_graphs[i], strlen(perf_graphs[i])))
			usage_error("-g takes no '%s': use --tree, with --callers NAME to go upwards and -t PCT to prune",
				    operand);
	usage_error("report takes no operand such as '%s'; name a recording with -i", operand);
}

static void parse_options(struct report *report, int argc, char **argv)
{
	struct ranking *ranking = &report->ranking;
	bool calls;
	int option;

	while ((option = selection_option_next(argc, argv, options, help, &report->inputs,
					       &report->selection)) != -1)
		parse_option(report, option);
	if (optind < argc)
		refuse_operand(report, argv[optind]);
	if (report->ratio && !strchr(report->ratio, '/'))
		usage_error("--ratio takes two events, such as cycles/instructions, not '%s'",
			    report->ratio);

	if (!ranking->table.keys)
		ranking->table.keys = keys_parse("--by", "function");
	if (ranking->is_tree)
		settle_tree(report);
	calls = ranking->sides[CALLER] || ranking->sides[CALLEE];
	if (calls && !(ranking->table.keys & KEY_BIT(KEY_FUNCTION)))
		usage_error("callers and callees need --by function or line");
	ranking->table.totals |= calls || ranking->order == ORDER_TOTAL;
	if (ranking->table.totals && !report->has_order)
		ranking->order = ORDER_TOTAL;
}

static int find_column(const struct ranking *ranking, const char *name, u32 *column)
{
	u32 event;

	if (find_event(&ranking->table.model->profile, name, &event))
		return -1;
	for (*column = 0; *column < ranking->table.nr_columns; ++*column)
		if (ranking->events[*column] == event)
			return 0;
	return pr_err("--ratio needs %s, which -e leaves out", name);
}

static bool shows_event(const struct ranking *ranking, const char *name)
{
	for (u32 i = 0; i < ranking->table.nr_columns; i++)
		if (!strcmp(ranking_event(ranking, i)->name, name))
			return true;
	return false;
}

static int choose_ratio(struct ranking *ranking, const char *ratio)
{
	char *dividend;
	int error;

	if (!ratio && shows_event(ranking, "cycles") && shows_event(ranking, "instructions"))
		ratio = "cycles/instructions";
	if (!ratio)
		return ranking->order == ORDER_RATIO ? pr_err("--sort ratio needs --ratio") : 0;

	dividend = xstrndup(ratio, strcspn(ratio, "/"));
	error = find_column(ranking, dividend, &ranking->ratio[0]) ?:
		find_column(ranking, ratio + strlen(dividend) + 1, &ranking->ratio[1]);
	free(dividend);
	ranking->has_ratio = true;
	return error;
}

static void note_idle_time(struct notes *notes, const struct ranking *ranking)
{
	const struct table *table = &ranking->table;
	const struct profile *profile = &table->model->profile;
	u64 idle = 0;

	for (u32 i = 0; i < profile->nr_stacks; i++) {
		const struct profile_stack *stack = &profile->stacks[i];

		if (!table_column(table, stack) &&
		    model_context(table->model, stack)->flags & OPROF_SAMPLE_IDLE)
			idle += stack->weight;
	}
	if (idle)
		notes_add(notes, false, "Idle: %.2f%% of %s; --no-idle leaves it out",
			  percent(idle, table->sums[0].weight), ranking_event(ranking, 0)->name);
}

static void note_header(struct notes *notes, const struct report *report)
{
	const struct ranking *ranking = &report->ranking;
	const struct table *table = &ranking->table;
	const struct profile *profile = &table->model->profile;

	note_system(notes, profile);
	note_cpu_time(notes, table->model);
	for (u32 i = 0; i < table->nr_columns; i++) {
		note_event(notes, profile, ranking->events[i]);
		if (report->selection.nr_filters)
			notes_add(notes, false, "Shares are of the %llu samples that pass the filters",
				  table->sums[i].samples);
	}
	note_losses(notes, table->model);
	note_idle_time(notes, ranking);
	if (ranking->has_ratio && ranking_ratio(ranking, table->sums) >= 0)
		notes_add(notes, false, "Ratio: %s/%s, %.3g overall",
			  ranking_event(ranking, ranking->ratio[0])->name,
			  ranking_event(ranking, ranking->ratio[1])->name,
			  ranking_ratio(ranking, table->sums));
	if (ranking->is_tree)
		notes_add(notes, false, "Below each function are its %s, down to %.2g%% (-t); a sole one is not indented",
			  ranking->sides[CALLER] ? "callers" : "callees", ranking->threshold);
	if (!table->nr_rows)
		notes_add(notes, true, "There are no samples: record for longer, or %s",
			  mend_text(profile, MEND_RAISE_RATE));
}

static bool has_room_for_amounts(const struct terminal *terminal, u32 nr_events)
{
	return terminal->is_terminal &&
	       (!terminal->width || terminal->width >= nr_events * EVENT_WIDTH + NAMES_WIDTH_MIN);
}

static void print_report(struct report *report)
{
	struct ranking *ranking = &report->ranking;
	struct notes notes = {};

	note_header(&notes, report);
	if (!report->json) {
		terminal_open(&report->terminal);
		ranking->shows_amounts |= has_room_for_amounts(&report->terminal, ranking->table.nr_columns);
		notes_print(&notes, &report->terminal, stdout);
		notes_free(&notes);
		ranking_print(ranking, &report->terminal, stdout);
	}

	if (ranking->nr_hidden)
		notes_add(&notes, false, "Rows left out: %u", ranking->nr_hidden);
	if (ranking->table.keys & KEY_BIT(KEY_FUNCTION))
		note_symbol_advice(&notes, &ranking->table);
	if (ranking->table.keys & KEY_BIT(KEY_LINE) && !report->own.is_wanted)
		note_library_lines(&notes, &ranking->table);
	if (report->json)
		ranking_print_json(ranking, &notes, stdout);
	else
		notes_print(&notes, &report->terminal, stdout);
	notes_free(&notes);
}

static int refuse_name(const struct table *table, const char *name)
{
	char *pattern = xasprintf("*%s*", name);
	int error = refuse_if_inlined(table->model, name);

	for (u32 i = 0; !error && i < table->nr_rows; i++) {
		const char *similar = row_label(table, &table->rows[i], KEY_FUNCTION);

		if (strstr(similar, name))
			error = pr_err("no stack has a function called '%s'; '%s' would match '%s'",
				       name, pattern, similar);
	}
	error = error ?: refuse_if_inlined(table->model, pattern);
	free(pattern);
	if (error)
		return error;
	return pr_err("no stack has a function called '%s'", name);
}

static int run_report(struct report *report, struct model *model, const u32 *events, u32 nr_events)
{
	struct ranking *ranking = &report->ranking;
	struct table *table = &ranking->table;
	const char *callers = ranking->sides[CALLER], *callees = ranking->sides[CALLEE];

	ranking->events = events;
	table->model = model;
	model->frames.own = report->own;
	table_use_events(table, events, nr_events);
	if (keys_check(model, table->keys) || choose_ratio(ranking, report->ratio) ||
	    selection_apply(&report->selection, model))
		return -1;
	if (table->totals && !model->frames.inlines && !model_has_stacks(model))
		return pr_err("the recording has no call stacks: %s",
			      mend_text(&model->profile, MEND_STACKS));

	table_fill(table);
	ranking_sort(ranking);
	if ((callers || callees) && !ranking->nr_rows && !ranking->nr_hidden)
		return refuse_name(table, callers ?: callees);
	if (table->keys & KEY_BIT(KEY_FUNCTION))
		model_warn(model);
	print_report(report);
	return 0;
}

int cmd_report(int argc, char **argv)
{
	struct report report = {};
	u32 *events, nr_events;
	struct model model;
	int error;

	parse_options(&report, argc, argv);
	error = model_load(&model, &report.inputs);
	if (!error) {
		events = selection_events(&report.selection, &model, &nr_events);
		error = !events || run_report(&report, &model, events, nr_events);
		ranking_free(&report.ranking);
		free(events);
		model_free(&model);
	}
	selection_free(&report.selection);
	return !!error;
}
