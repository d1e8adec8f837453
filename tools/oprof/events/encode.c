// SPDX-License-Identifier: GPL-2.0
/* oprof encode */
#include "commands.h"
#include "events/tables.h"
#include "util/error.h"
#include "util/options.h"

static const char help[] =
"Usage: oprof encode [OPTION]... SPEC...\n"
"\n"
"Check that the events can be counted together, and print how each is encoded.\n"
"A SPEC is NAME[:count[:mask[:kernel[:user]]]].\n"
"\n"
"  -c, --cpu-type ARCH/CPU  for this CPU instead of this machine's\n"
"      --events-dir DIR     read the table from DIR/ARCH/CPU/; may be repeated\n"
"  -g, --stacks             apply the minimum counts that hold with stacks\n"
"      --each               check each SPEC alone, and go on after a refusal\n";

enum { OPTION_EVENTS_DIR = 256, OPTION_EACH };

static const struct option options[] = {
	{ "cpu-type",	required_argument,	NULL, 'c' },
	{ "events-dir",	required_argument,	NULL, OPTION_EVENTS_DIR },
	{ "stacks",	no_argument,		NULL, 'g' },
	{ "each",	no_argument,		NULL, OPTION_EACH },
	{}
};

/* The timer is no perf event. Its type and its config, 0, are those of perf's cpu-clock. */
static const unsigned int perf_types[] = {
	[OPROF_SOURCE_TIMER] = PERF_TYPE_SOFTWARE,
	[OPROF_SOURCE_SOFTWARE] = PERF_TYPE_SOFTWARE,
	[OPROF_SOURCE_GENERIC] = PERF_TYPE_HARDWARE,
	[OPROF_SOURCE_RAW] = PERF_TYPE_RAW,
	[OPROF_SOURCE_SCHEDULER] = PERF_TYPE_TRACEPOINT,
};

static void print_encoding(const struct oprof_catalog *catalog, const struct oprof_pmu *pmu,
			   const struct oprof_encoding *encoding)
{
	const char *cpu_type = oprof_string(pmu->table, pmu->table->name);

	if (encoding->kind == OPROF_SOURCE_ABSENT) {
		pr_warn("the %s cores have no %s", cpu_type, encoding->name);
		return;
	}
	printf("type=%u config=0x%llx config1=0x%llx precise=%u", perf_types[encoding->kind],
	       encoding->config, encoding->config1, encoding->precise);
	if (catalog->nr > 1)
		printf(" cpu_type=%s", cpu_type);
	putchar('\n');
}

static int encode(const struct oprof_catalog *catalog, char **specs, unsigned int nr, bool stacks)
{
	static struct checked_specs checked;

	if (check_specs(catalog, (const char *const *)specs, nr, stacks, &checked))
		return EXIT_FAILURE;
	for (unsigned int spec = 0; spec < nr; spec++) {
		for (unsigned int i = 0; i < catalog->nr; i++)
			print_encoding(catalog, &catalog->pmus[i], &checked.encodings[i][spec]);
	}
	return EXIT_SUCCESS;
}

int cmd_encode(int argc, char **argv)
{
	const struct oprof_catalog *catalog;
	bool stacks = false, each = false;
	struct table_source source = {};
	int option, status = 0;

	while ((option = option_next(argc, argv, options, help)) != -1) {
		if (option == 'c')
			source.cpu_type = optarg;
		else if (option == OPTION_EVENTS_DIR)
			tables_add_dir(&source, optarg);
		else if (option == 'g')
			stacks = true;
		else
			each = true;
	}
	if (optind == argc)
		usage_error("encode needs an event; 'oprof list' shows them");

	catalog = tables_open(&source);
	if (!each)
		return encode(catalog, argv + optind, argc - optind, stacks);
	for (; optind < argc; optind++) {
		if (encode(catalog, argv + optind, 1, stacks)) {
			puts("refused");
			status = EXIT_FAILURE;
		}
	}
	return status;
}
