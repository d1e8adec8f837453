// SPDX-License-Identifier: GPL-2.0
/* oprof list */
#include "commands.h"
#include "events/tables.h"
#include "util/error.h"
#include "util/options.h"

static const char help[] =
"Usage: oprof list [PATTERN] [OPTION]...\n"
"\n"
"List the events and unit masks whose names contain PATTERN, in any letter case.\n"
"\n"
"  -c, --cpu-type ARCH/CPU  for this CPU instead of this machine's\n"
"      --events-dir DIR     read the table from DIR/ARCH/CPU/; may be repeated\n"
"      --json               for programs, with each mask's encoding\n"
"      --cpu-types          list the compiled-in tables instead\n";

enum { OPTION_EVENTS_DIR = 256, OPTION_JSON, OPTION_CPU_TYPES };

static const struct option options[] = {
	{ "cpu-type",	required_argument,	NULL, 'c' },
	{ "events-dir",	required_argument,	NULL, OPTION_EVENTS_DIR },
	{ "json",	no_argument,		NULL, OPTION_JSON },
	{ "cpu-types",	no_argument,		NULL, OPTION_CPU_TYPES },
	{}
};

static void list_cpu_types(void)
{
	for (unsigned int i = 0; i < oprof_nr_tables; i++) {
		const struct oprof_event_table *table = &oprof_tables[i];

		printf("%-28s %s\n", oprof_string(table, table->name),
		       oprof_string(table, table->title));
	}
}

int cmd_list(int argc, char **argv)
{
	struct table_source source = {};
	const char *pattern;
	bool json = false;
	int option;

	while ((option = option_next(argc, argv, options, help)) != -1) {
		switch (option) {
		case 'c':
			source.cpu_type = optarg;
			break;
		case OPTION_EVENTS_DIR:
			tables_add_dir(&source, optarg);
			break;
		case OPTION_JSON:
			json = true;
			break;
		default:
			list_cpu_types();
			return 0;
		}
	}
	if (argc - optind > 1)
		usage_error("list takes one pattern");
	pattern = argv[optind] ?: "";

	if (json)
		print_events_json(tables_open(&source), pattern);
	else if (!oprof_list(stdout, tables_open(&source), pattern))
		die("no event's name contains '%s'", pattern);
	return 0;
}
