// SPDX-License-Identifier: GPL-2.0
/* oprof start, oprof dump and oprof stop */
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "control/session.h"
#include "record/daemon.h"
#include "util/error.h"
#include "util/options.h"

#define EXAMPLE						\
	"Example:\n"					\
	"  sudo oprof start -g -o /tmp/load.data\n"	\
	"  sudo oprof dump && oprof report -i /tmp/load.data\n" \
	"  sudo oprof stop\n"

static const char start_help[] =
	"Usage: oprof start [OPTION]...\n"
	"\n"
	"Record in the background until 'oprof stop'.\n"
	"\n"
	PLAN_HELP
	PLAN_RUNTIME_HELP
	"\n"
	EXAMPLE;

static const char dump_help[] =
	"Usage: oprof dump\n"
	"\n"
	"Save every sample that the background recorder has taken so far. It goes on.\n"
	"\n"
	EXAMPLE;

static const char stop_help[] =
	"Usage: oprof stop\n"
	"\n"
	"End the background recorder, and finish its recording.\n"
	"\n"
	EXAMPLE;

int cmd_start(int argc, char **argv)
{
	struct plan plan;

	plan_parse(&plan, argc, argv, start_help);
	if (plan.command)
		usage_error("start runs no command: use 'oprof record -- %s'", plan.command[0]);
	if (plan.sampling.instance && strcmp(plan.sampling.instance, SESSION_ROOT) != 0)
		usage_error("start always uses the root session: run 'oprof record --instance %s' in the background",
			    plan.sampling.instance);
	if (daemon_launch(&plan, false))
		return EXIT_FAILURE;
	if (!plan.quiet)
		pr_info("recording to %s; 'oprof stop' ends it", plan.output);
	return 0;
}

static int ask(int argc, char **argv, const char *help, enum daemon_request request)
{
	static const struct option options[] = { {} };
	pid_t daemon;

	option_next(argc, argv, options, help);
	if (optind < argc)
		usage_error("%s takes no arguments", argv[0]);

	daemon = daemon_find();
	if (!daemon)
		pr_err("nothing is being recorded in the background; 'oprof start' begins that");
	return daemon <= 0 || daemon_ask(daemon, request) ? EXIT_FAILURE : 0;
}

int cmd_dump(int argc, char **argv)
{
	return ask(argc, argv, dump_help, DAEMON_DUMP);
}

int cmd_stop(int argc, char **argv)
{
	return ask(argc, argv, stop_help, DAEMON_EXIT);
}
