// SPDX-License-Identifier: GPL-2.0
/* oprof stat */
#include "commands.h"
#include "record/plan.h"
#include "stat/mean.h"
#include "stat/results.h"
#include "stat/run.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/options.h"
#include "views/destination.h"

#define DEFAULT_EVENTS	"TIMER,context-switches,page-faults,cycles,instructions,branches,branch-misses"
#define RUNS_MAX	100000
#define INTERVAL_MAX_MS	86400000

static const char help[] =
	"Usage: oprof stat [OPTION]... [-- COMMAND [ARGUMENT]...]\n"
	"\n"
	"Count the events of COMMAND and all that it starts, and exit with its status.\n"
	"Without one, count the whole system until Ctrl-C. With -a, -C or -p, COMMAND\n"
	"only sets how long to count. No driver is needed.\n"
	"\n"
	"  -e, --event SPECS    from 'oprof list', with commas between; may be repeated\n"
	"                       (default: time, switches, faults, cycles, instructions\n"
	"                       and branches)\n"
	"  -a, --all            the whole system\n"
	"  -C, --cpus LIST      all that runs on these CPUs, such as 0,2-3\n"
	"  -p, --pid PIDS       these processes, until they end\n"
	"  -d, --duration TIME  stop after this long: seconds, or 500ms, 5m, 2h\n"
	"  -r, --repeat N       run COMMAND N times, and show the mean and the spread\n"
	"  -I, --interval MS    also show the counts of every MS milliseconds\n"
	"      --csv            write CSV\n"
	"      --json           write JSON, an object to a line\n"
	"  -o, --output FILE    instead of standard error; - is standard output\n"
	"\n"
	"Examples:\n"
	"  oprof stat -- make -j8\n"
	"  oprof stat -r 5 -e cache-references,cache-misses -- ./a.out\n"
	"  sudo oprof stat -a -I 1000 --csv -o counts.csv\n";

enum { OPT_CSV = 256, OPT_JSON };

static const struct option options[] = {
	{ "event",	required_argument,	NULL, 'e' },
	{ "all",	no_argument,		NULL, 'a' },
	{ "cpus",	required_argument,	NULL, 'C' },
	{ "pid",	required_argument,	NULL, 'p' },
	{ "duration",	required_argument,	NULL, 'd' },
	{ "repeat",	required_argument,	NULL, 'r' },
	{ "interval",	required_argument,	NULL, 'I' },
	{ "csv",	no_argument,		NULL, OPT_CSV },
	{ "json",	no_argument,		NULL, OPT_JSON },
	{ "output",	required_argument,	NULL, 'o' },
	{}
};

struct stat_command {
	struct counting counting;
	bool all, csv, json;
	const char *cpus, *output;
	u32 nr_runs;

	char *subject;
	FILE *out;
	bool has_printed;
	struct mean time;
	struct mean_count means[EVENTS_MAX];
};

static void add_events(struct counting *counting, const char *list)
{
	char *copy = xstrdup(list), *rest = copy, *spec;

	while ((spec = strsep(&rest, ",")))
		if (counting_add_event(counting, spec))
			exit(EXIT_USAGE);
	free(copy);
}

static void take_option(struct stat_command *stat, int option)
{
	struct counting *counting = &stat->counting;

	switch (option) {
	case 'e':
		add_events(counting, optarg);
		break;
	case 'C':
		stat->cpus = optarg;
		break;
	case 'p':
		counting->scope = SCOPE_PROCESSES;
		if (ids_add_tasks(&counting->ids, optarg, true))
			exit(EXIT_FAILURE);
		break;
	case 'd':
		counting->duration = option_duration("-d", optarg);
		break;
	case 'r':
		stat->nr_runs = option_number("-r", optarg, 1, RUNS_MAX);
		break;
	case 'I':
		counting->interval = option_number("-I", optarg, 1, INTERVAL_MAX_MS) * NSEC_PER_MSEC;
		break;
	case 'o':
		stat->output = optarg;
		break;
	default:
		stat->all |= option == 'a';
		stat->csv |= option == OPT_CSV;
		stat->json |= option == OPT_JSON;
	}
}

static void parse_options(struct stat_command *stat, int argc, char **argv)
{
	struct counting *counting = &stat->counting;
	int option;

	while ((option = option_next_ordered(argc, argv, options, help)) != -1)
		take_option(stat, option);
	if (optind < argc)
		counting->command = &argv[optind];

	if (counting->scope == SCOPE_PROCESSES && (stat->all || stat->cpus))
		usage_error("-a and -C count everything, so they cannot go with -p");
	if (stat->csv && stat->json)
		usage_error("--csv and --json both set the format: give one of them");
	if (stat->nr_runs > 1 && !counting->command)
		usage_error("-r needs a command to repeat");
	if (stat->nr_runs > 1 && counting->interval)
		usage_error("-I shows the parts of one run, so it cannot go with -r");

	if (counting->scope == SCOPE_COMMAND && (stat->all || stat->cpus || !counting->command)) {
		counting->scope = SCOPE_CPUS;
		if (ids_add_cpus(&counting->ids, stat->cpus))
			exit(EXIT_USAGE);
	}
	if (!counting->nr_events)
		add_events(counting, DEFAULT_EVENTS);
}

static char *describe_subject(const struct stat_command *stat)
{
	const struct counting *counting = &stat->counting;

	if (counting->scope == SCOPE_COMMAND)
		return plan_describe_command(&(struct plan){ .command = counting->command });
	if (counting->scope == SCOPE_CPUS)
		return stat->cpus ? xasprintf("CPUs %s", stat->cpus) : xstrdup("all processes");
	if (counting->ids.count == 1)
		return xasprintf("process %u", counting->ids.values[0]);
	return xasprintf("%u processes", counting->ids.count);
}

/* Without @progress, the mean of the runs. */
static void print(struct stat_command *stat, const struct progress *progress)
{
	struct result rows[EVENTS_MAX];
	struct results results = {
		.subject = stat->subject,
		.rows = rows,
		.nr_rows = stat->counting.nr_events,
		.nr_runs = progress ? 1 : stat->time.nr_values,
		.is_interval = progress,
		.start = progress ? progress->interval_start : 0,
		.end = progress ? progress->now : mean_value(&stat->time),
		.time_deviation = mean_deviation(&stat->time),
	};

	for (u32 i = 0; i < results.nr_rows; i++)
		rows[i] = (struct result){
			.event = &stat->counting.events[i],
			.count = progress ? counters_interval(progress->counters, i, ALL_TARGETS) :
					    mean_count_value(&stat->means[i]),
			.deviation = mean_deviation(&stat->means[i].value),
		};
	results_derive_metrics(&results);

	if (stat->json)
		results_print_json(&results, stat->out);
	else if (stat->csv)
		results_print_csv(&results, !stat->has_printed, stat->out);
	else
		results_print_text(&results, !stat->has_printed, stat->out);
	stat->has_printed = true;
	fflush(stat->out);
}

static int take_counts(const struct counting *counting, const struct progress *progress)
{
	struct stat_command *stat = counting->data;

	if (counting->interval)
		print(stat, progress);
	/* A run that was cut short would spoil the mean of whole ones. */
	if (progress->is_last && !(counting->was_interrupted && stat->time.nr_values)) {
		mean_add(&stat->time, progress->now);
		for (u32 i = 0; i < counting->nr_events; i++) {
			struct count count = counters_total(progress->counters, i, ALL_TARGETS);

			mean_count_add(&stat->means[i], &count);
		}
	}
	return ferror(stat->out) ? -1 : 0;
}

static FILE *open_output(const char *path)
{
	if (path)
		return destination_open(path);
	/* The command writes to it too, and should not split a line. */
	setlinebuf(stderr);
	return stderr;
}

int cmd_stat(int argc, char **argv)
{
	static struct stat_command stat = {
		.counting = { .report = take_counts, .data = &stat },
		.nr_runs = 1,
	};
	int status = 0, err = 0;

	parse_options(&stat, argc, argv);
	stat.subject = describe_subject(&stat);
	stat.out = open_output(stat.output);
	if (!stat.out)
		return EXIT_FAILURE;

	for (u32 i = 0; i < stat.nr_runs && !err && !stat.counting.was_interrupted; i++) {
		err = counting_run(&stat.counting);
		status = status ?: stat.counting.command_status;
	}
	if (stat.time.nr_values)
		print(&stat, NULL);
	if (stat.output)
		err |= destination_close(stat.out, stat.output);
	return status ?: !!err;
}
