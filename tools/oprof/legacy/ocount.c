// SPDX-License-Identifier: GPL-2.0
/* OProfile's ocount: its command line, over what "oprof stat" counts with. */
#include "commands.h"
#include "legacy/launcher.h"
#include "legacy/ocount.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/escape.h"
#include "util/options.h"
#include "views/destination.h"

#define INTERVAL_MAX_MS	86400000
#define INTERVALS_MAX	100000

static const char help[] =
	"Usage: ocount [OPTION]... {COMMAND [ARGUMENT]... | -s | -C CPUS | -p PIDS | -r TIDS}\n"
	"\n"
	"Count events, and show them in OProfile's layout. Without a COMMAND, Ctrl-C stops.\n"
	"\n"
	"  -s, --system-wide           count everything\n"
	"  -C, --cpu-list CPUS         all that runs on these CPUs, such as 0,2-3\n"
	"  -p, --process-list PIDS     these processes, and what they go on to start\n"
	"  -r, --thread-list TIDS      these threads\n"
	"  -e, --events SPECS          NAME[:MASK[:KERNEL[:USER]]], with commas between\n"
	"                              (default: cycles, or else TIMER)\n"
	"  -c, --separate-cpu          with -s or -C: a line for each CPU\n"
	"  -t, --separate-thread       with -p or -r: a line for each thread\n"
	"  -i, --time-interval MS[:N]  show every MS milliseconds, and stop after N of them\n"
	"  -b, --brief-format          write values with commas between\n"
	"  -f, --output-file FILE      instead of standard output\n"
	"  -V, --verbose               say how each event is encoded\n"
	"\n"
	"Examples:\n"
	"  ocount -e CPU_CLK_UNHALTED,INST_RETIRED ./a.out\n"
	"  ocount -s -c -i 1000:10\n";

static const struct option options[] = {
	{ "system-wide",	no_argument,		NULL, 's' },
	{ "cpu-list",		required_argument,	NULL, 'C' },
	{ "process-list",	required_argument,	NULL, 'p' },
	{ "thread-list",	required_argument,	NULL, 'r' },
	{ "events",		required_argument,	NULL, 'e' },
	{ "separate-cpu",	no_argument,		NULL, 'c' },
	{ "separate-thread",	no_argument,		NULL, 't' },
	{ "time-interval",	required_argument,	NULL, 'i' },
	{ "brief-format",	no_argument,		NULL, 'b' },
	{ "output-file",	required_argument,	NULL, 'f' },
	{ "verbose",		no_argument,		NULL, 'V' },
	{}
};

/* The catalog's specs have a count before the mask. */
static void add_event(struct ocount *ocount, const char *spec)
{
	int name_length = (int)strcspn(spec, ":");
	const char *rest = spec + name_length;
	char *full = xasprintf("%.*s%s%s", name_length, spec, *rest ? ":" : "", rest);
	int fields = 0;

	for (const char *next = rest; *next; next++)
		fields += *next == ':';
	if (fields > 3)
		die("'%s' has too many fields: write NAME:MASK:KERNEL:USER, with no count", spec);
	if (counting_add_event(&ocount->counting, full))
		exit(EXIT_FAILURE);
	ocount->labels[ocount->counting.nr_events - 1] = escape(spec + strspn(spec, " "), "");
	free(full);
}

static void add_default_event(struct ocount *ocount)
{
	struct counted_event cycles;
	struct counters probe = { .events = &cycles, .nr_events = 1, .scope = SCOPE_THREADS };
	bool works;

	if (event_from_spec(&cycles, "cycles"))
		exit(EXIT_FAILURE);
	ids_add(&probe.targets, 0);
	works = !counters_open(&probe);
	counters_close(&probe);
	add_event(ocount, works ? "cycles" : "TIMER");
	free(cycles.name);
	free(cycles.problem);
}

static void set_interval(struct counting *counting, const char *text)
{
	char *copy = xstrdup(text), *rest = copy;
	u64 length, count = 0;

	if (!parse_u64(strsep(&rest, ":"), &length) || !length || length > INTERVAL_MAX_MS ||
	    (rest && (!parse_u64(rest, &count) || !count || count > INTERVALS_MAX)))
		die("--time-interval takes 1 to %d milliseconds, and perhaps ':' and 1 to %d intervals, not '%s'",
		    INTERVAL_MAX_MS, INTERVALS_MAX, text);
	counting->interval = length * NSEC_PER_MSEC;
	counting->duration = count * counting->interval;
	free(copy);
}

static void set_mode(struct ocount *ocount, int mode)
{
	struct counting *counting = &ocount->counting;

	if (ocount->mode && ocount->mode != mode)
		die("-%c cannot go with -%c", ocount->mode, mode);
	ocount->mode = mode;
	counting->scope = mode == 'p' ? SCOPE_PROCESSES : mode == 'r' ? SCOPE_THREADS : SCOPE_CPUS;
	if (counting->scope == SCOPE_CPUS ? ids_add_cpus(&counting->ids, mode == 'C' ? optarg : NULL) :
					    ids_add_tasks(&counting->ids, optarg, mode == 'p'))
		exit(EXIT_FAILURE);
}

static void take_option(struct ocount *ocount, int option)
{
	char *spec;

	if (strchr("sCpr", option))
		set_mode(ocount, option);
	else if (option == 'i')
		set_interval(&ocount->counting, optarg);
	else if (option == 'f')
		ocount->output = optarg;
	while (option == 'e' && (spec = strsep(&optarg, ",")))
		add_event(ocount, spec);
	ocount->by_cpu |= option == 'c';
	ocount->by_thread |= option == 't';
	ocount->brief |= option == 'b';
	ocount->verbose |= option == 'V';
}

static void parse_options(struct ocount *ocount, int argc, char **argv)
{
	struct counting *counting = &ocount->counting;
	int option;

	while ((option = launcher_option_next(argc, argv, options, help)) != -1)
		take_option(ocount, option);
	if (optind < argc)
		counting->command = &argv[optind];
	if (!ocount->mode == !counting->command)
		die("give either a command, or one of -s, -C, -p and -r; try --help");
	if (ocount->by_cpu && counting->scope != SCOPE_CPUS)
		die("--separate-cpu needs --system-wide or --cpu-list");
	if (ocount->by_thread && ocount->mode != 'p' && ocount->mode != 'r')
		die("--separate-thread needs --process-list or --thread-list");
	if (!counting->nr_events)
		add_default_event(ocount);
}

static void show_encodings(const struct counting *counting)
{
	for (u32 i = 0; i < counting->nr_events; i++) {
		const struct counted_event *event = &counting->events[i];

		for (u32 j = 0; j < event->nr_parts; j++)
			pr_info("%s is type=%u config=0x%llx config1=0x%llx", event->name,
				event->parts[j].type, event->parts[j].config, event->parts[j].config1);
	}
}

int cmd_ocount(int argc, char **argv)
{
	static struct ocount ocount = {
		.counting = { .report = ocount_print, .data = &ocount },
		.output = "-",
	};
	int err;

	parse_options(&ocount, argc, argv);
	if (ocount.verbose)
		show_encodings(&ocount.counting);
	ocount.out = destination_open(ocount.output);
	if (!ocount.out)
		return EXIT_FAILURE;
	err = counting_run(&ocount.counting);
	err |= destination_close(ocount.out, ocount.output);
	return err ? EXIT_FAILURE : 0;
}
