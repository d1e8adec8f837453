// SPDX-License-Identifier: GPL-2.0
/* oprof diff: how the shares moved between two recordings. */
#include <math.h>
#include <string.h>

#include "commands.h"
#include "model/pairs.h"
#include "model/select.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/escape.h"
#include "util/options.h"
#include "views/grid.h"
#include "views/ranking.h"

static const char help[] =
	"Usage: oprof diff [OPTION]... [OLD NEW]\n"
	"Compare two recordings' shares, greatest change first. A change marked ~ is\n"
	"within sampling noise. The defaults are oprof.data.old and oprof.data.\n"
	"With --time and one recording, that time is NEW and the rest of it is OLD.\n\n"
	"  -b, --by KEYS          function (the default), line, image, command, thread or\n"
	"                         cpu; several are separated by commas\n"
	"  -t, --threshold PCT    leave out rows below this share in both\n"
	"  -n, --limit N          show only the first N rows\n"
	"      --json             for programs\n"
	TERMINAL_HELP MODEL_PATH_HELP MODEL_RUNTIME_HELP MODEL_TIME_HELP
	"\n" SELECT_HELP
	"\nExamples:\n"
	"  oprof diff\n"
	"  oprof diff -e cache-misses --by image before.data after.data\n";

struct diff {
	const char *paths[NR_AGES];
	struct model_options common;
	struct selection selection;
	struct terminal terminal;
	u32 keys, limit;
	double threshold;
	bool json;
	bool against_rest;	/* of one recording */

	struct model models[NR_AGES];
	u32 events[NR_AGES];
	struct pairs pairs;
};

static const char *const age_names[] = { "old", "new" };

static void parse_options(struct diff *diff, int argc, char **argv)
{
	enum { JSON = 0x100 };
	static const struct option options[] = {
		{ "by",		required_argument,	NULL, 'b' },
		{ "threshold",	required_argument,	NULL, 't' },
		{ "limit",	required_argument,	NULL, 'n' },
		{ "json",	no_argument,		NULL, JSON },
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
		else if (option == JSON)
			diff->json = true;
		else
			terminal_option(&diff->terminal, option);
	}
	diff->against_rest = diff->common.time.text && argc - optind < NR_AGES;
	if (diff->common.nr_inputs ||
	    (optind != argc && optind + NR_AGES != argc && !diff->against_rest))
		usage_error("diff takes two recordings as operands: oprof diff OLD NEW");
	if (diff->selection.nr_event_names > 1)
		usage_error("diff compares one event at a time");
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

	for (u32 i = 0; i < pairs->count; i++)
		if (pair_share(pairs, &pairs->pairs[i], OLD) >= diff->threshold ||
		    pair_share(pairs, &pairs->pairs[i], NEW) >= diff->threshold)
			pairs->pairs[kept++] = pairs->pairs[i];
	qsort_r(pairs->pairs, kept, sizeof(*pairs->pairs), greatest_change_first, pairs);
	pairs->count = diff->limit ? min(kept, diff->limit) : kept;
}

static void print_header(struct diff *diff)
{
	const struct amount *sums = diff->pairs.sums;
	struct notes notes = {};

	for (enum age age = OLD; age < NR_AGES; age++) {
		notes_add(&notes, false, "%s: %s, %llu samples of %s", age == OLD ? "Old" : "New",
			  diff->paths[age], sums[age].samples, event_of(diff, age)->name);
		note_losses(&notes, &diff->models[age]);
	}
	if (!strcmp(event_of(diff, OLD)->name, event_of(diff, NEW)->name) && !diff->against_rest)
		notes_add(&notes, false, "In all, %s changed by %+.2f%%", event_of(diff, NEW)->name,
			  percent(sums[NEW].weight, sums[OLD].weight) - 100);
	notes_add(&notes, false, "A change marked ~ is within sampling noise");
	notes_print(&notes, &diff->terminal, stdout);
	notes_free(&notes);
}

static void print_text(struct diff *diff)
{
	struct grid grid = { .terminal = &diff->terminal };
	const struct pairs *pairs = &diff->pairs;

	terminal_open(&diff->terminal);
	print_header(diff);
	grid_column(&grid, "Old", true);
	grid_column(&grid, "New", true);
	grid_column(&grid, "Change", true);
	for_each_label(key, diff->keys) {
		grid_column(&grid, key_title(key), false);
	}

	for (u32 i = 0; i < pairs->count; i++) {
		const struct pair *pair = &pairs->pairs[i];
		bool noise = pair_is_noise(pairs, pair);
		double points = change(pairs, pair);

		for (enum age age = OLD; age < NR_AGES; age++)
			grid_number(&grid, PLAIN, pair->amounts[age].samples ? "%.2f%%" : "-",
				    pair_share(pairs, pair, age));
		grid_number(&grid, noise ? FAINT : points > 0 ? RED : GREEN, "%+.2f%c", points,
			    noise ? '~' : ' ');
		for_each_label(key, diff->keys) {
			grid_name(&grid, PLAIN, "", pairs->names.texts[pair->labels[key]]);
		}
	}
	grid_print(&grid, stdout);
	grid_free(&grid);
}

static void print_json(const struct diff *diff)
{
	const struct pairs *pairs = &diff->pairs;

	fputs("{\"version\": 1,\n", stdout);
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
		printf("\"noise\": %s}", pair_is_noise(pairs, pair) ? "true" : "false");
	}
	fputs("]}\n", stdout);
}

static int fill_table(struct diff *diff, enum age age, struct table *table)
{
	struct model *model = &diff->models[age];

	if (keys_check(model, diff->keys) || selection_apply(&diff->selection, model))
		return pr_err("%s cannot be compared", diff->paths[age]);
	*table = (struct table){ .model = model, .keys = diff->keys };
	table_use_events(table, &diff->events[age], 1);
	table_fill(table);
	model_warn(model);
	return table->nr_rows ? 0 : pr_err("%s has no samples to compare", diff->paths[age]);
}

static int run_diff(struct diff *diff)
{
	struct table tables[NR_AGES] = {};
	int error;

	for (enum age age = OLD; age < NR_AGES; age++) {
		struct model_options options = diff->common;

		options.time.is_inverted ^= diff->against_rest && age == OLD;
		if (profile_load(&diff->models[age].profile, diff->paths[age]) ||
		    model_prepare(&diff->models[age], &options))
			return -1;
	}
	error = choose_events(diff) ?: fill_table(diff, OLD, &tables[OLD]) ?:
		fill_table(diff, NEW, &tables[NEW]);
	if (!error) {
		pairs_init(&diff->pairs, tables);
		choose_rows(diff);
		if (diff->json)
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
