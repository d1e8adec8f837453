// SPDX-License-Identifier: GPL-2.0
/* ophelp: OProfile's questions about events, answered from the catalog. */
#include <limits.h>

#include "commands.h"
#include "events/tables.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/options.h"

#define DEFAULT_COUNT	100000
/* OProfile's marks in the word that --extra-mask prints. */
#define EXTRA_PEBS	(1U << 19)
#define EXTRA_NAMED	(1U << 22)

static const char help[] =
"Usage: ophelp [OPTION]... [NAME | SPEC...]\n"
"\n"
"List the events of a CPU as OProfile did, or print the code of the event NAME.\n"
"A SPEC is NAME:count[:mask[:kernel[:user]]].\n"
"\n"
"  -c, --cpu-type ARCH/CPU  for this CPU instead of this machine's\n"
"  -e, --check-events       check the SPECs together and print their counters\n"
"      --callgraph DEPTH    apply the minimum counts that hold with stacks\n"
"  -i, --ignore-count       the SPECs have no count field\n"
"  -u, --unit-mask          print the unit mask of SPEC\n"
"  -E, --extra-mask         print the value of SPEC for counters/N/extra\n"
"  -d, --get-default-event  print the default event as a SPEC\n"
"  -r, --get-cpu-type       print the name of the CPU\n"
"  -v, --version            print the version\n";

enum { OPTION_CALLGRAPH = 256 };

static const struct option options[] = {
	{ "cpu-type",		required_argument,	NULL, 'c' },
	{ "check-events",	no_argument,		NULL, 'e' },
	{ "callgraph",		required_argument,	NULL, OPTION_CALLGRAPH },
	{ "ignore-count",	no_argument,		NULL, 'i' },
	{ "unit-mask",		no_argument,		NULL, 'u' },
	{ "extra-mask",		no_argument,		NULL, 'E' },
	{ "get-default-event",	no_argument,		NULL, 'd' },
	{ "get-cpu-type",	no_argument,		NULL, 'r' },
	{ "version",		no_argument,		NULL, 'v' },
	{ "xml",		no_argument,		NULL, 'X' },
	{}
};

struct query {
	const struct oprof_catalog *catalog;
	int action;		/* its option's letter, or 0 */
	bool stacks;
	bool no_counts;
	char **specs;
	unsigned int nr;
	struct checked_specs checked;
};

static void print_default_event(const struct oprof_pmu *pmu)
{
	static const char *const cycle_events[] = {
		"CPU_CLK_UNHALTED", "cpu_clk_unhalted", "GLOBAL_POWER_EVENTS", "CPU_CYCLES", "CYCLES",
	};
	const struct oprof_event_def *event;

	for (size_t i = 0; i < ARRAY_SIZE(cycle_events); i++) {
		oprof_for_each_event(event, pmu->table) {
			if (strcmp(oprof_string(pmu->table, event->name), cycle_events[i]) != 0)
				continue;
			printf("%s:%u:%u:1:1\n", cycle_events[i], max(event->minimum, 1U * DEFAULT_COUNT),
			       event->group.default_value);
			return;
		}
	}
	printf("cycles:%u:0:1:1\n", DEFAULT_COUNT);
}

static void check(struct query *query)
{
	char **specs = xcalloc(query->nr, sizeof(*specs));
	int err;

	for (unsigned int i = 0; i < query->nr; i++) {
		const char *spec = query->specs[i], *rest = strchrnul(spec, ':');

		specs[i] = xasprintf("%.*s%s%s", (int)(rest - spec), spec,
				     query->no_counts ? ":" : "", rest);
	}
	err = check_specs(query->catalog, (const char *const *)specs, query->nr, query->stacks,
			  &query->checked);
	for (unsigned int i = 0; i < query->nr; i++)
		free(specs[i]);
	free(specs);
	if (err)
		exit(EXIT_FAILURE);
}

/* What a checked spec means on the first kind of core that can count it. */
static const struct oprof_event_table *choose(const struct query *query, unsigned int spec,
					      struct oprof_choice *choice)
{
	struct oprof_why why;

	for (unsigned int i = 0; i < query->catalog->nr; i++) {
		if (!oprof_choose(&query->catalog->pmus[i], &query->checked.requests[spec], choice,
				  &why))
			return query->catalog->pmus[i].table;
	}
	die("%s", why.text);
}

/* Scripts use the answer as N in /dev/oprofile/N/, which Linux's numbering may not fit. */
static void renumber_as_listed(struct query *query, struct oprof_encoding *encodings)
{
	struct oprof_choice choice;
	unsigned int next = 0;

	for (unsigned int i = 0; i < query->nr; i++) {
		choose(query, i, &choice);
		if (encodings[i].counters && choice.event)
			encodings[i].counters = oprof_pmu_counters(query->catalog->pmus,
								   choice.event->counters);
	}
	if (!oprof_assign(encodings, query->nr))
		return;
	for (unsigned int i = 0; i < query->nr; i++)
		encodings[i].counter = encodings[i].counters ? next++ : 0;
}

static void print_counters(struct query *query)
{
	struct oprof_encoding *encodings = query->checked.encodings[0];

	if (query->catalog->pmus[0].table->packing == OPROF_PACKING_P4)
		renumber_as_listed(query, encodings);
	for (unsigned int i = 0; i < query->nr; i++) {
		if (encodings[i].counters && encodings[i].counter < OPROF_FIRST_FIXED)
			printf("%u ", encodings[i].counter);
		else
			printf("N/A ");
	}
	putchar('\n');
}

static u32 extra_word(const struct oprof_mask *mask)
{
	u32 flags = oprof_mask_extra(mask) | (mask->precise ? EXTRA_PEBS : 0);

	return flags ? flags | EXTRA_NAMED | (mask->value & 0xff) << 8 : mask->value;
}

static void print_part_of_spec(const struct query *query)
{
	const char *typed = query->checked.requests[0].unit_mask;
	struct oprof_choice choice;
	const struct oprof_event_table *table = choose(query, 0, &choice);
	bool named = choice.mask && choice.mask->name;
	__u64 number;

	if (*typed)
		named &= !oprof_is_number(typed, 0, &number) || number != choice.mask_value;
	else if (named && !choice.mask_in_name)
		named = choice.event->group.default_by_name;

	if (query->action == 'u' && named)
		puts(oprof_string(table, choice.mask->name));
	else if (query->action == 'u')
		printf("%u\n", choice.mask_value);
	else if (query->action == 'E')
		printf("%u\n", named ? extra_word(choice.mask) : 0);
	else if (!choice.event)
		die("%s is not in the table, so it has no code; try 'oprof encode'", query->specs[0]);
	else
		printf("%u\n", choice.mask && choice.mask->has_code ? choice.mask->code :
								      choice.event->code);
}

static void answer(struct query *query)
{
	const struct oprof_pmu *first = query->catalog->pmus;

	if (query->action == 'd') {
		print_default_event(first);
	} else if (query->action == 'r') {
		puts(oprof_string(first->table, first->table->title));
	} else if (!query->nr) {
		for (unsigned int i = 0; i < query->catalog->nr; i++)
			print_ophelp_listing(&first[i]);
	} else {
		check(query);
		if (query->action == 'e')
			print_counters(query);
		else
			print_part_of_spec(query);
	}
}

static void check_operands(const struct query *query)
{
	bool needs_spec = query->action && strchr("euE", query->action);

	if (needs_spec && !query->nr)
		die("-%c needs an event", query->action);
	if (query->action && !needs_spec && query->nr)
		die("-%c takes no event", query->action);
	if (query->action != 'e' && query->nr > 1)
		die("only --check-events takes more than one event");
}

int cmd_ophelp(int argc, char **argv)
{
	const char *dir = getenv("OPROFILE_EVENTS_DIR");
	struct table_source source = { .dirs = { dir && *dir ? dir : NULL } };
	static struct query query;
	int option;

	while ((option = option_next(argc, argv, options, help)) != -1) {
		switch (option) {
		case 'c':
			source.cpu_type = optarg;
			break;
		case OPTION_CALLGRAPH:
			query.stacks = option_number("--callgraph", optarg, 0, INT_MAX);
			break;
		case 'i':
			query.no_counts = true;
			break;
		case 'v':
			puts("ophelp: oprof " OPROF_VERSION);
			return 0;
		case 'X':
			die("--xml is not supported; 'oprof list --json' is for programs");
		default:
			if (query.action && query.action != option)
				die("-%c and -%c cannot be combined", query.action, option);
			query.action = option;
		}
	}
	query.specs = argv + optind;
	query.nr = argc - optind;
	check_operands(&query);

	query.catalog = tables_open(&source);
	answer(&query);
	return 0;
}
