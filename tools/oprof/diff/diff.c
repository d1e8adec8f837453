// SPDX-License-Identifier: GPL-2.0
/* oprof diff: how shares or times moved between two recordings. */
#include <math.h>
#include <string.h>

#include "commands.h"
#include "export/comparison.h"
#include "model/changes.h"
#include "model/inputs.h"
#include "model/mend.h"
#include "model/select.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/escape.h"
#include "util/options.h"
#include "views/amount.h"
#include "views/grid.h"
#include "views/ranking.h"

/* From this change in the whole on, in percent, shares mislead. */
#define GREAT_CHANGE 10

static const char help[] =
	"Usage: oprof diff [OPTION]... [OLD NEW]\n"
	"Compare two recordings' shares, greatest change first. A change marked ~ is\n"
	"within sampling noise. The defaults are oprof.data.old and oprof.data.\n"
	"With --time and one recording, that time is NEW and the rest of it is OLD.\n\n"
	"  -a, --absolute         compare time or events, not shares; with stacks, totals\n"
	"  -T, --total            compare each row with all that it calls\n"
	"      --self             compare only what fell in each row\n"
	"  -b, --by KEYS          function (the default), line, image, command, thread, cpu,\n"
	"                         cgroup, unit or container; or several, with commas\n"
	"  -t, --threshold PCT    leave out rows below this share in both\n"
	"  -n, --limit N          show only the first N rows\n"
	"      --json             for programs\n"
	"      --html FILE        write a page with a differential flame graph\n"
	OWN_LINES_HELP FULL_NAMES_HELP TERMINAL_HELP MODEL_PATH_HELP MODEL_RUNTIME_HELP MODEL_TIME_HELP
	"\n" SELECT_HELP
	"\nExamples:\n"
	"  oprof diff\n"
	"  oprof diff --absolute\n"
	"  oprof diff -e cache-misses --by image before.data after.data\n";

struct diff {
	const char *paths[NR_AGES];
	const char *html;
	struct model_options common;
	struct selection selection;
	struct terminal terminal;
	struct own_code own;
	u32 keys, limit;
	double threshold;
	bool json, absolute;
	enum { MEASURE_DEFAULT, MEASURE_SELF, MEASURE_TOTAL } measure;
	bool against_rest;	/* of one recording */

	struct model models[NR_AGES];
	u32 events[NR_AGES];
	struct pairs pairs;
};

static const char *const age_names[] = { "old", "new" };

static void parse_options(struct diff *diff, int argc, char **argv)
{
	enum { SELF = 0x100, JSON, HTML };
	static const struct option options[] = {
		{ "absolute",	no_argument,		NULL, 'a' },
		{ "total",	no_argument,		NULL, 'T' },
		{ "self",	no_argument,		NULL, SELF },
		{ "by",		required_argument,	NULL, 'b' },
		{ "threshold",	required_argument,	NULL, 't' },
		{ "limit",	required_argument,	NULL, 'n' },
		{ "json",	no_argument,		NULL, JSON },
		{ "html",	required_argument,	NULL, HTML },
		OWN_LINES_OPTION,
		FULL_NAMES_OPTION,
		COLOUR_OPTION,
		NO_PAGER_OPTION,
		{}
	};
	int option;

	while ((option = selection_option_next(argc, argv, options, help, &diff->common,
					       &diff->selection)) != -1) {
		if (option == 'b')
			diff->keys |= keys_parse("--by", optarg);
		else if (option == 't')
			diff->threshold = option_percent("--threshold", optarg);
		else if (option == 'n')
			diff->limit = option_number("--limit", optarg, 1, UINT32_MAX);
		else if (option == 'a')
			diff->absolute = true;
		else if (option == 'T' || option == SELF)
			diff->measure = option == SELF ? MEASURE_SELF : MEASURE_TOTAL;
		else if (option == OWN_LINES)
			diff->own = (struct own_code){ true, optarg };
		else if (option == JSON)
			diff->json = true;
		else if (option == HTML)
			diff->html = optarg;
		else
			terminal_option(&diff->terminal, option);
	}
	diff->against_rest = diff->common.time.text && argc - optind < NR_AGES;
	if (diff->common.nr_inputs ||
	    (optind != argc && optind + NR_AGES != argc && !diff->against_rest))
		usage_error("diff takes two recordings as operands: oprof diff OLD NEW");
	if (diff->selection.nr_event_names > 1)
		usage_error("diff compares one event at a time");
	if (diff->html && (diff->keys || diff->measure || diff->threshold || diff->limit || diff->json))
		usage_error("--html does not go with -b, -t, -n, --total, --self or --json: the page has every function's self and total");
	diff->paths[OLD] = optind < argc ? argv[optind] : PROFILE_DEFAULT_PATH ".old";
	diff->paths[NEW] = optind < argc ? argv[argc - 1] : PROFILE_DEFAULT_PATH;
	if (diff->against_rest)
		diff->paths[OLD] = diff->paths[NEW];
	diff->keys = diff->keys ?: keys_parse("--by", "function");
}

static const struct profile_event *event_of(const struct diff *diff, enum age age)
{
	return &diff->models[age].profile.events[diff->events[age]];
}

static int choose_events(struct diff *diff)
{
	const struct profile *old = &diff->models[OLD].profile, *new = &diff->models[NEW].profile;
	u32 *events = diff->events;

	if (diff->selection.nr_event_names)
		return find_event(old, diff->selection.event_names[0], &events[OLD]) ?:
		       find_event(new, diff->selection.event_names[0], &events[NEW]);

	for (events[NEW] = 0; events[NEW] < new->nr_events; events[NEW]++)
		for (events[OLD] = 0; events[OLD] < old->nr_events; events[OLD]++)
			if (!strcmp(event_of(diff, OLD)->name, event_of(diff, NEW)->name))
				return 0;
	if (old->nr_events != 1 || new->nr_events != 1)
		return pr_err("the recordings have no event in common");

	if (diff->absolute)
		return pr_err("--absolute cannot set %s against %s", old->events[0].name,
			      new->events[0].name);
	events[OLD] = 0;
	events[NEW] = 0;
	pr_warn("comparing different events: %s and %s", old->events[0].name, new->events[0].name);
	return 0;
}

static double change(const struct pairs *pairs, const struct pair *pair)
{
	return pair_share(pairs, pair, NEW) - pair_share(pairs, pair, OLD);
}

static int greatest_change_first(const void *left, const void *right, void *data)
{
	const struct pair *a = left, *b = right;
	const struct pairs *pairs = data;

	return compare(fabs(change(pairs, b)), fabs(change(pairs, a))) ?:
	       compare(b->amounts[NEW].weight, a->amounts[NEW].weight) ?:
	       memcmp(a->labels, b->labels, sizeof(a->labels));
}

static void choose_rows(struct diff *diff)
{
	struct pairs *pairs = &diff->pairs;
	u32 kept = 0;

	if (diff->absolute)
		pairs_sort_by_weight_change(pairs);
	else
		qsort_r(pairs->pairs, pairs->count, sizeof(*pairs->pairs), greatest_change_first, pairs);
	for (u32 i = 0; i < pairs->count; i++)
		if (pair_share(pairs, &pairs->pairs[i], OLD) >= diff->threshold ||
		    pair_share(pairs, &pairs->pairs[i], NEW) >= diff->threshold)
			pairs->pairs[kept++] = pairs->pairs[i];
	pairs->count = diff->limit ? min(kept, diff->limit) : kept;
}

static bool is_noise(const struct diff *diff, const struct pair *pair)
{
	return diff->absolute ? weight_change_is_noise(&diff->pairs, pair->amounts) :
				pair_is_noise(&diff->pairs, pair);
}

static struct amount_text weight_text(const struct diff *diff, const struct amount *amounts,
				      enum age age)
{
	return amount_text(event_of(diff, age),
			   (double)amounts[age].weight * (age == OLD ? diff->pairs.old_scale : 1));
}

static void note_measure(struct notes *notes, const struct diff *diff)
{
	const struct pairs *pairs = &diff->pairs;
	bool has_followers = false;

	for (u32 i = 0; i < pairs->count; i++)
		has_followers |= !!pairs->pairs[i].steps_to_cause;
	if (diff->absolute && diff->against_rest)
		notes_add(notes, false, "Old is scaled to the length of New: times %.3g",
			  pairs->old_scale);
	if (diff->measure == MEASURE_TOTAL)
		notes_add(notes, false, "Each row is with all that it calls%s",
			  diff->absolute ? "; Self is the change in its own code" : "");
	if (has_followers)
		notes_add(notes, false, "A caller marked <- owes most of its change to a row above it");
	for (enum age age = OLD; diff->absolute && !diff->measure && age < NR_AGES; age++) {
		if (!(diff->keys & KEY_BIT(KEY_FUNCTION)) || model_has_stacks(&diff->models[age]))
			continue;
		notes_add(notes, false, "To see whose calls changed, %s",
			  mend_text(&diff->models[age].profile, MEND_STACKS));
		break;
	}
}

static void note_header(struct notes *notes, struct diff *diff)
{
	const struct amount *sums = diff->pairs.sums;
	const char *event = event_of(diff, NEW)->name;
	double whole = percent(sums[NEW].weight, sums[OLD].weight) - 100;
	bool comparable = !strcmp(event_of(diff, OLD)->name, event) && !diff->against_rest;

	if (comparable && !diff->absolute && fabs(whole) >= GREAT_CHANGE &&
	    !weight_change_is_noise(&diff->pairs, sums))
		notes_add(notes, true, "The whole %s by %.0f%%, so the share of unchanged code %s: --absolute shows what changed",
			  whole < 0 ? "fell" : "rose", fabs(whole), whole < 0 ? "rises" : "falls");
	for (enum age age = OLD; age < NR_AGES; age++) {
		notes_add(notes, false, "%s: %s, %llu samples of %s", age == OLD ? "Old" : "New",
			  diff->paths[age], sums[age].samples, event_of(diff, age)->name);
		note_losses(notes, &diff->models[age]);
	}
	if (comparable)
		notes_add(notes, false, "In all, %s changed by %+.2f%%, from %s to %s", event, whole,
			  weight_text(diff, sums, OLD).text, weight_text(diff, sums, NEW).text);
	note_measure(notes, diff);
	notes_add(notes, false, "A change marked ~ is within sampling noise");
}

static enum colour change_colour(double difference, bool noise)
{
	return noise ? FAINT : difference > 0 ? RED : GREEN;
}

static void add_share_cells(struct grid *grid, const struct pairs *pairs, const struct pair *pair)
{
	bool noise = pair_is_noise(pairs, pair);
	double points = change(pairs, pair);

	for (enum age age = OLD; age < NR_AGES; age++)
		grid_number(grid, PLAIN, pair->amounts[age].samples ? "%.2f%%" : "-",
			    pair_share(pairs, pair, age));
	grid_number(grid, change_colour(points, noise), "%+.2f%c", points, noise ? '~' : ' ');
}

static void add_weight_change(struct grid *grid, const struct diff *diff,
			      const struct amount *amounts)
{
	bool noise = weight_change_is_noise(&diff->pairs, amounts);
	double difference = weight_change(&diff->pairs, amounts);

	grid_number(grid, change_colour(difference, noise), "%c%s%c", difference < 0 ? '-' : '+',
		    amount_text(event_of(diff, NEW), fabs(difference)).text, noise ? '~' : ' ');
}

static void add_weight_cells(struct grid *grid, const struct diff *diff, const struct pair *pair)
{
	for (enum age age = OLD; age < NR_AGES; age++)
		grid_number(grid, PLAIN, pair->amounts[age].samples ? "%s" : "-",
			    weight_text(diff, pair->amounts, age).text);
	add_weight_change(grid, diff, pair->amounts);
	if (diff->measure == MEASURE_TOTAL)
		add_weight_change(grid, diff, pair->self);
}

static void print_text(struct diff *diff)
{
	struct grid grid = { .terminal = &diff->terminal };
	const struct pairs *pairs = &diff->pairs;
	struct notes notes = {};

	terminal_open(&diff->terminal);
	note_header(&notes, diff);
	notes_print(&notes, &diff->terminal, stdout);
	notes_free(&notes);

	grid_column(&grid, "Old", true);
	grid_column(&grid, "New", true);
	grid_column(&grid, "Change", true);
	if (diff->absolute && diff->measure == MEASURE_TOTAL)
		grid_column(&grid, "Self", true);
	for_each_label(key, diff->keys) {
		grid_column(&grid, key_title(key), false);
	}

	for (u32 i = 0; i < pairs->count; i++) {
		const struct pair *pair = &pairs->pairs[i];

		if (diff->absolute)
			add_weight_cells(&grid, diff, pair);
		else
			add_share_cells(&grid, pairs, pair);
		for_each_label(key, diff->keys) {
			grid_name(&grid, PLAIN, key == KEY_FUNCTION && pair->steps_to_cause ? "<- " : "",
				  pairs->names.texts[pair->labels[key]]);
		}
	}
	grid_print(&grid, stdout);
	grid_free(&grid);
}

static void print_json(const struct diff *diff)
{
	const struct pairs *pairs = &diff->pairs;

	printf("{\"version\": 1, \"absolute\": %s, \"totals\": %s,\n",
	       diff->absolute ? "true" : "false", diff->measure == MEASURE_TOTAL ? "true" : "false");
	for (enum age age = OLD; age < NR_AGES; age++) {
		printf(" \"%s\": {\"event\": ", age_names[age]);
		fputs_json(event_of(diff, age)->name, stdout);
		printf(", \"samples\": %llu, \"weight\": %llu, \"samples_estimated\": %s},\n",
		       pairs->sums[age].samples, pairs->sums[age].weight,
		       diff->models[age].profile.samples_estimated ? "true" : "false");
	}
	fputs(" \"rows\": [", stdout);
	for (u32 i = 0; i < pairs->count; i++) {
		const struct pair *pair = &pairs->pairs[i];

		fputs(i ? ",\n  {" : "\n  {", stdout);
		for_each_label(key, diff->keys) {
			printf("\"%s\": ", key_names[key]);
			fputs_json(pairs->names.texts[pair->labels[key]], stdout);
			fputs(", ", stdout);
		}
		for (enum age age = OLD; age < NR_AGES; age++)
			printf("\"%s\": {\"samples\": %llu, \"weight\": %llu, \"percent\": %.4f}, ",
			       age_names[age], pair->amounts[age].samples, pair->amounts[age].weight,
			       pair_share(pairs, pair, age));
		if (diff->absolute)
			printf("\"change\": %.0f, \"self_change\": %.0f, ",
			       weight_change(pairs, pair->amounts), weight_change(pairs, pair->self));
		printf("\"noise\": %s}", is_noise(diff, pair) ? "true" : "false");
	}
	fputs("]}\n", stdout);
}

static int write_page(struct diff *diff)
{
	struct comparison comparison = {
		.paths = diff->paths, .models = diff->models, .events = diff->events,
		.old_scale = diff->pairs.old_scale, .absolute = diff->absolute,
	};
	int error;

	note_header(&comparison.notes, diff);
	error = export_comparison(&comparison, diff->html);
	notes_free(&comparison.notes);
	return error;
}

static int fill_table(struct diff *diff, enum age age, struct table *table)
{
	struct model *model = &diff->models[age];

	model->frames.own = diff->own;
	if (keys_check(model, diff->keys) || selection_apply(&diff->selection, model))
		return pr_err("%s cannot be compared", diff->paths[age]);
	if (diff->measure == MEASURE_TOTAL && !model->frames.inlines && !model_has_stacks(model))
		return pr_err("%s has no call stacks: %s", diff->paths[age],
			      mend_text(&model->profile, MEND_STACKS));
	*table = (struct table){
		.model = model, .keys = diff->keys, .totals = diff->measure == MEASURE_TOTAL,
	};
	table_use_events(table, &diff->events[age], 1);
	table_fill(table);
	model_warn(model);
	return table->nr_rows ? 0 : pr_err("%s has no samples to compare", diff->paths[age]);
}

static void make_pairs(struct diff *diff, struct table tables[NR_AGES])
{
	if (diff->measure == MEASURE_TOTAL)
		pairs_init_totals(&diff->pairs, tables);
	else
		pairs_init(&diff->pairs, tables);
	if (diff->against_rest)
		diff->pairs.old_scale = (double)diff->models[NEW].time.duration /
					(double)(diff->models[OLD].time.duration ?: 1);
}

static int run_diff(struct diff *diff)
{
	struct table tables[NR_AGES] = {};
	int error;

	for (enum age age = OLD; age < NR_AGES; age++) {
		struct model_options options = diff->common;

		options.time.is_inverted ^= diff->against_rest && age == OLD;
		if (inputs_load(&diff->models[age].profile, &diff->paths[age], 1, &options.time) ||
		    model_prepare(&diff->models[age], &options))
			return -1;
	}
	if (diff->absolute && !diff->measure && !diff->html && diff->keys & KEY_BIT(KEY_FUNCTION) &&
	    model_has_stacks(&diff->models[OLD]) && model_has_stacks(&diff->models[NEW]))
		diff->measure = MEASURE_TOTAL;
	error = choose_events(diff) ?: fill_table(diff, OLD, &tables[OLD]) ?:
		fill_table(diff, NEW, &tables[NEW]);
	if (!error) {
		make_pairs(diff, tables);
		choose_rows(diff);
		if (diff->html)
			error = write_page(diff);
		else if (diff->json)
			print_json(diff);
		else
			print_text(diff);
		pairs_free(&diff->pairs);
	}
	table_free(&tables[OLD]);
	table_free(&tables[NEW]);
	return error;
}

int cmd_diff(int argc, char **argv)
{
	struct diff diff = {};
	int error;

	parse_options(&diff, argc, argv);
	model_init(&diff.models[OLD], &diff.common);
	model_init(&diff.models[NEW], &diff.common);
	error = run_diff(&diff);
	model_free(&diff.models[OLD]);
	model_free(&diff.models[NEW]);
	selection_free(&diff.selection);
	return !!error;
}
