// SPDX-License-Identifier: GPL-2.0
/* Picks a command by the first argument, or by the name that the program was run under. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "commands.h"
#include "util/error.h"

/* For the commands that REPORT=0 does not link. */
#define FULL(run) (OPROF_REPORT ? (run) : NULL)

static const struct command {
	const char *name;
	int (*run)(int argc, char **argv);
	const char *summary;	/* NULL for OProfile's commands */
} commands[] = {
	{ "record",	cmd_record,		"profile a command or the whole system" },
	{ "report",	FULL(cmd_report),	"show where the samples fell" },
	{ "annotate",	FULL(cmd_annotate),	"show samples by source line and instruction" },
	{ "diff",	FULL(cmd_diff),		"compare two recordings" },
	{ "timeline",	FULL(cmd_timeline),	"draw activity over time" },
	{ "top",	FULL(cmd_top),		"show a live report" },
	{ "export",	FULL(cmd_export),	"write a flame graph, or a profile for another tool" },
	{ "push",	FULL(cmd_push),		"send rotated recordings to Grafana Pyroscope" },
	{ "archive",	FULL(cmd_archive),	"make a recording self-contained" },
	{ "unwind-table", FULL(cmd_unwind_table), "make the tables for stacks without frame pointers" },
	{ "stat",	FULL(cmd_stat),		"count events, without sampling" },
	{ "list",	cmd_list,		"list the events that a CPU can count" },
	{ "encode",	FULL(cmd_encode),	"show how events are encoded" },
	{ "status",	cmd_status,		"show what the driver is doing" },
	{ "selftest",	cmd_selftest,		"check that profiles on this machine are right" },
	{ "start",	cmd_start,		"start recording in the background" },
	{ "dump",	cmd_dump,		"bring the background recording up to date" },
	{ "stop",	cmd_stop,		"end the background recording" },
	{ "opcontrol",	cmd_opcontrol,		NULL },
	{ "ophelp",	FULL(cmd_ophelp),	NULL },
	{ "opreport",	FULL(cmd_opreport),	NULL },
	{ "opannotate",	FULL(cmd_opannotate),	NULL },
	{ "opgprof",	FULL(cmd_opgprof),	NULL },
	{ "operf",	cmd_operf,		NULL },
	{ "ocount",	FULL(cmd_ocount),	NULL },
	{ "oparchive",	FULL(cmd_oparchive),	NULL },
};

static const struct {
	const char *name;
	const char *advice;
} perf_commands[] = {
	{ "script",	"'oprof export --format folded' prints each stack with its weight" },
	{ "evlist",	"the # lines of 'oprof report' name a recording's events" },
	{ "buildid-cache", "'oprof archive' keeps the sampled files with a recording" },
	{ "inject",	"'oprof record' keeps a JIT's names by itself" },
	{ "timechart",	"use 'oprof timeline'" },
	{ "sched",	"'oprof record --wall' shows where tasks wait, and for how long" },
	{ "test",	"use 'oprof selftest'" },
};

static const char *advice_for(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(perf_commands); i++)
		if (!strcmp(perf_commands[i].name, name))
			return perf_commands[i].advice;
	return "'oprof --help' lists them";
}

static const struct command *find_command(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (!strcmp(commands[i].name, name))
			return &commands[i];
	return NULL;
}

static void print_usage(FILE *out)
{
	fputs("Usage: oprof COMMAND [OPTION]...\n\n", out);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (commands[i].run && commands[i].summary)
			fprintf(out, "  %-14s%s\n", commands[i].name, commands[i].summary);
	fputs("\nExamples:\n"
	      "  sudo oprof record -- make\n"
	      "  oprof report\n"
	      "\n'oprof COMMAND --help' describes a command.\n", out);
}

static int run_command(const struct command *command, int argc, char **argv)
{
	if (!command->run)
		die("'%s' is not in this build of oprof", command->name);
	return command->run(argc, argv);
}

static int dispatch(int argc, char **argv)
{
	const struct command *command = find_command(program_invocation_short_name);

	if (command && !command->summary)
		return run_command(command, argc, argv);

	if (argc < 2) {
		print_usage(stderr);
		return EXIT_USAGE;
	}
	if (!strcmp(argv[1], "--version")) {
		puts("oprof " OPROF_VERSION);
		return 0;
	}
	if (!strcmp(argv[1], "help") && argc > 2) {
		argv[1] = argv[2];
		argv[2] = "--help";
	} else if (!strcmp(argv[1], "help") || !strcmp(argv[1], "--help") ||
		   !strcmp(argv[1], "-h")) {
		print_usage(stdout);
		return 0;
	}

	command = find_command(argv[1]);
	if (!command) {
		pr_err("there is no command '%s'; %s", argv[1], advice_for(argv[1]));
		return EXIT_USAGE;
	}
	return run_command(command, argc - 1, argv + 1);
}

int main(int argc, char **argv)
{
	int status = dispatch(argc, argv);

	if ((fflush(stdout) || ferror(stdout)) && errno != EPIPE)
		die("cannot write to standard output: %m");
	return status;
}
