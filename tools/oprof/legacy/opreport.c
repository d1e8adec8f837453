// SPDX-License-Identifier: GPL-2.0
/* OProfile's opreport: its command line. */
#include <string.h>

#include "commands.h"
#include "legacy/heading.h"
#include "legacy/opreport.h"
#include "util/alloc.h"
#include "util/error.h"
#include "views/destination.h"

static const char help[] =
	"Usage: opreport [OPTION]... [SPECIFICATION]...\n"
	"\n"
	"Show a session's samples by image, in OProfile's layout.\n"
	"\n"
	"  -l, --symbols               by function\n"
	"  -d, --details               by function and address\n"
	"  -c, --callgraph             by function, with callers and callees\n"
	"  -g, --debug-info            show source files and lines\n"
	"  -w, --show-address          show addresses\n"
	"  -a, --accumulated           show running totals\n"
	"  -f, --long-filenames        show whole paths\n"
	"  -n, --no-header             leave out the headings\n"
	"  -%, --global-percent        give every share out of all samples\n"
	"  -s, --sort LIST             of sample, app-name, image, symbol, debug and vma\n"
	"  -r, --reverse-sort          smallest first\n"
	"  -m, --merge LIST            of cpu, lib, tid, tgid, unitmask and all\n"
	"  -x, --exclude-dependent     leave out applications' libraries and kernel time\n"
	"  -D, --demangle HOW          none, normal or smart\n"
	"  -X, --xml                   write XML, by function\n"
	"  -o, --output-file FILE      instead of standard output\n"
	LEGACY_HELP
	"\n"
	"Examples:\n"
	"  opreport -l /usr/bin/xz\n"
	"  opreport -c session:before event:CPU_CLK_UNHALTED\n";

static const struct option options[] = {
	{ "symbols",		no_argument,		NULL, 'l' },
	{ "details",		no_argument,		NULL, 'd' },
	{ "callgraph",		no_argument,		NULL, 'c' },
	{ "debug-info",		no_argument,		NULL, 'g' },
	{ "show-address",	no_argument,		NULL, 'w' },
	{ "accumulated",	no_argument,		NULL, 'a' },
	{ "long-filenames",	no_argument,		NULL, 'f' },
	{ "no-header",		no_argument,		NULL, 'n' },
	{ "global-percent",	no_argument,		NULL, '%' },
	{ "sort",		required_argument,	NULL, 's' },
	{ "reverse-sort",	no_argument,		NULL, 'r' },
	{ "merge",		required_argument,	NULL, 'm' },
	{ "exclude-dependent",	no_argument,		NULL, 'x' },
	{ "demangle",		required_argument,	NULL, 'D' },
	{ "output-file",	required_argument,	NULL, 'o' },
	{ "xml",		no_argument,		NULL, 'X' },
	{}
};

/* The position of @word among @choices, which have commas between them. */
static unsigned int choose(const char *option, const char *word, const char *choices)
{
	const char *choice = choices;

	for (unsigned int i = 0; *choice; i++) {
		size_t length = strcspn(choice, ",");

		if (!strncmp(word, choice, length) && !word[length])
			return i;
		choice += length + !!choice[length];
	}
	die("%s takes %s, not '%s'", option, choices, word);
}

static void take_list(struct opreport *report, int option, char *list)
{
	char *word;

	while ((word = strsep(&list, ","))) {
		if (option == 'm')
			report->merges[choose("--merge", word, "cpu,lib,tid,tgid,unitmask,all")] = true;
		else
			*array_push(report->sort_keys, report->nr_sort_keys) =
				choose("--sort", word, "sample,app-name,image,symbol,debug,vma");
	}
}

static void take_flag(struct opreport *report, int option)
{
	report->symbols |= option == 'l' || option == 'd' || option == 'c' || option == 'X';
	report->xml |= option == 'X';
	report->details |= option == 'd';
	report->callgraph |= option == 'c';
	report->debug_info |= option == 'g';
	report->show_address |= option == 'w' || option == 'd';
	report->accumulated |= option == 'a';
	report->long_filenames |= option == 'f';
	report->no_header |= option == 'n';
	report->global_percent |= option == '%';
	report->reverse |= option == 'r';
	report->options.exclude_dependent |= option == 'x';
}

static void check_combination(const struct opreport *report)
{
	if (report->details && report->callgraph)
		die("--details and --callgraph need a report each");
	if (report->xml && (report->accumulated || report->global_percent))
		die("--xml has no shares or running totals: leave out -a and -%%");
	if (!report->symbols &&
	    (report->debug_info || report->show_address || report->accumulated ||
	     report->options.include_symbols || report->options.exclude_symbols))
		die("-g, -w, -a, -i and -e are about functions: add --symbols");
	for (u32 i = 0; i < report->nr_sort_keys; i++) {
		if (!report->symbols && report->sort_keys[i] >= SORT_SYMBOL)
			die("that --sort is about functions: add --symbols");
		if (!report->debug_info && report->sort_keys[i] == SORT_DEBUG)
			die("--sort debug needs --debug-info");
	}
}

/* Returns where the report is to go. */
static const char *parse_options(struct opreport *report, int argc, char **argv)
{
	const char *output = "-";
	int option;

	while ((option = legacy_option_next(argc, argv, options, help, &report->options)) != -1) {
		if (option == 'o')
			output = optarg;
		else if (option == 'D')
			report->mangled = !choose("--demangle", optarg, "none,normal,smart");
		else if (option == 's' || option == 'm')
			take_list(report, option, optarg);
		else
			take_flag(report, option);
	}
	check_combination(report);
	if (report->xml && report->nr_sort_keys) {
		pr_warn("--sort has no effect on --xml");
		report->nr_sort_keys = 0;
	}
	report->long_filenames |= report->xml;
	report->options.merge_applications = report->merges[MERGE_LIB] || report->merges[MERGE_ALL];
	return output;
}

static int print_report(struct opreport *report)
{
	u32 nr_events, *events = legacy_events(&report->model, &nr_events);

	opreport_choose_columns(report, nr_events);
	if (!report->no_header)
		legacy_print_heading(&report->model.profile, events, nr_events, "", report->out);
	free(events);

	if (!report->symbols) {
		opreport_print_images(report);
		return 0;
	}
	if (!report->no_header && report->nr_columns > 1)
		fputs(report->column_legend, report->out);
	if (report->callgraph && !model_has_stacks(&report->model))
		pr_warn("these samples have no call stacks: record with operf -g, or opcontrol --callgraph=DEPTH");
	return opreport_print_symbols(report);
}

int cmd_opreport(int argc, char **argv)
{
	static struct opreport report;
	const char *output = parse_options(&report, argc, argv);
	int err = -1;

	if (legacy_load(&report.model, &report.options, argv + optind, argc - optind))
		return EXIT_FAILURE;
	report.out = destination_open(output);
	if (report.out) {
		err = report.xml ? opreport_print_xml(&report) : print_report(&report);
		err |= destination_close(report.out, output);
	}
	/* Programs that read the XML take anything on standard error for a failure. */
	if (report.symbols && !report.xml)
		model_warn(&report.model);
	model_free(&report.model);
	return err ? EXIT_FAILURE : 0;
}
