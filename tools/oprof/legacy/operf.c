// SPDX-License-Identifier: GPL-2.0
/* OProfile's operf: its command line and session directory, over "oprof record". */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "commands.h"
#include "events/check.h"
#include "legacy/launcher.h"
#include "record/output.h"
#include "record/record.h"
#include "recording/profile.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/escape.h"
#include "util/file.h"
#include "util/options.h"
#include "util/process.h"
#include "util/user.h"

/* OProfile's conversion is the filing of the session here. */
#define EXIT_RECORDING	2
#define EXIT_FILING	4
#define EXIT_BOTH	8

/* A command's status if it could not be started. */
#define CANNOT_RUN	126
#define NOT_FOUND	127

static const char help[] =
	"Usage: operf [OPTION]... {COMMAND [ARGUMENT]... | -p PID | -s}\n"
	"\n"
	"Record a session for opreport and opannotate. Without a COMMAND, Ctrl-C stops.\n"
	"\n"
	"  -s, --system-wide      sample everything\n"
	"  -p, --pid PID          a process, its threads and its descendants\n"
	"  -e, --events SPECS     NAME:COUNT[:MASK[:KERNEL[:USER]]], with commas between\n"
	"                         (default: cycles, or else the timer)\n"
	"  -g, --callgraph        record call stacks\n"
	"  -c, --separate-cpu     keep CPUs apart\n"
	"  -t, --separate-thread  keep threads apart\n"
	"  -d, --session-dir DIR  default: ./oprofile_data\n"
	"  -a, --append           add to the current session, which otherwise becomes\n"
	"                         the session 'previous'\n"
	"  -k, --vmlinux FILE     the kernel, for its source lines and disassembly\n"
	"  -l, --lazy-conversion  has no effect: nothing needs converting\n"
	"  -V, --verbose LEVELS   at any level, also show what goes into operf.log\n"
	"\n"
	"Examples:\n"
	"  operf ./a.out && opreport -l\n"
	"  operf -g -e CPU_CLK_UNHALTED:2000000 -p $(pidof -s postgres)\n";

static const struct option options[] = {
	{ "system-wide",	no_argument,		NULL, 's' },
	{ "pid",		required_argument,	NULL, 'p' },
	{ "events",		required_argument,	NULL, 'e' },
	{ "callgraph",		no_argument,		NULL, 'g' },
	{ "separate-cpu",	no_argument,		NULL, 'c' },
	{ "separate-thread",	no_argument,		NULL, 't' },
	{ "session-dir",	required_argument,	NULL, 'd' },
	{ "append",		no_argument,		NULL, 'a' },
	{ "vmlinux",		required_argument,	NULL, 'k' },
	{ "lazy-conversion",	no_argument,		NULL, 'l' },
	{ "verbose",		required_argument,	NULL, 'V' },
	{}
};

struct operf {
	char **events;
	u32 nr_events;
	char *pid, *vmlinux;
	char **command;
	const char *session_dir;
	bool system_wide, callgraph, by_cpu, by_thread, append, verbose;

	char *samples, *current, *previous;
};

static void add_events(struct operf *operf, char *list)
{
	char *spec;

	while ((spec = strsep(&list, ","))) {
		spec += strspn(spec, " \t");
		if (!*spec || !strcmp(spec, "none"))
			die("--events needs the name of an event; ophelp shows them");
		*array_push(operf->events, operf->nr_events) = spec;
	}
}

static void set_pid(struct operf *operf, char *text)
{
	u64 pid;

	if (operf->pid || !parse_u64(text, &pid) || !pid || pid > INT32_MAX)
		die("--pid takes the number of one process, not '%s'", text);
	if (!process_status(pid, "Tgid", 10))
		die("there is no process %llu", pid);
	operf->pid = text;
}

static void set_vmlinux(struct operf *operf, const char *path)
{
	operf->vmlinux = realpath(path, NULL);
	if (!operf->vmlinux)
		die("cannot use '%s': %m", path);
}

static void set_session_dir(struct operf *operf, const char *path)
{
	if (!*path)
		die("--session-dir needs a directory");
	operf->session_dir = path;
}

static void parse_options(struct operf *operf, int argc, char **argv)
{
	int option;

	while ((option = launcher_option_next(argc, argv, options, help)) != -1) {
		if (option == 'e')
			add_events(operf, xstrdup(optarg));
		else if (option == 'p')
			set_pid(operf, optarg);
		else if (option == 'k')
			set_vmlinux(operf, optarg);
		else if (option == 'd')
			set_session_dir(operf, optarg);
		operf->system_wide |= option == 's';
		operf->callgraph |= option == 'g';
		operf->by_cpu |= option == 'c';
		operf->by_thread |= option == 't';
		operf->append |= option == 'a';
		operf->verbose |= option == 'V';
	}
	if (optind < argc)
		operf->command = &argv[optind];
	if (!!operf->command + !!operf->pid + operf->system_wide != 1)
		die("give one of a command, --pid and --system-wide; try --help");
}

/* By way of the command line of "oprof record", so that its defaults hold here too. */
static void make_plan(struct plan *plan, const struct operf *operf)
{
	static char *const separate[2][2] = { { NULL, "cpu" }, { "thread", "thread,cpu" } };
	static char **words;
	u32 count = 0;

	*array_push(words, count) = "operf";
	*array_push(words, count) = xasprintf("--output=%s", operf->current);
	for (u32 i = 0; i < operf->nr_events; i++)
		*array_push(words, count) = xasprintf("--event=%s", operf->events[i]);
	if (operf->pid)
		*array_push(words, count) = xasprintf("--pid=%s", operf->pid);
	if (operf->callgraph)
		*array_push(words, count) = "--stacks";
	if (operf->by_thread || operf->by_cpu)
		*array_push(words, count) =
			xasprintf("--separate=%s", separate[operf->by_thread][operf->by_cpu]);
	*array_push(words, count) = "--";
	for (char **word = operf->command; word && *word; word++)
		*array_push(words, count) = *word;
	*array_push(words, count) = NULL;

	optind = 0;
	plan_parse(plan, (int)count - 1, words, help);
	plan->extend = operf->append;
	plan->vmlinux = operf->vmlinux;
	/* operf always charged libraries and the kernel to the application. */
	plan->separation = xasprintf("library kernel%s%s", operf->by_thread ? " thread" : "",
				     operf->by_cpu ? " cpu" : "");
}

static int prepare_session(const struct operf *operf)
{
	int err;

	/* Under sudo, the directory is the invoker's if it is in a place of theirs. */
	act_as_invoker();
	err = make_directories(operf->samples);
	act_as_self();
	if (err && make_directories(operf->samples))
		return pr_err("cannot create %s: %m", operf->samples);
	if (!operf->append && !output_is_recording(operf->previous) && rmdir(operf->previous) &&
	    errno != ENOENT && output_is_recording(operf->current))
		return pr_err("%s holds something other than a recording, and was left alone: move it, or use --session-dir",
			      operf->previous);
	return 0;
}

/* The recorder has set the earlier session aside, but only if this one got under way. */
static int keep_previous(const struct operf *operf)
{
	char *old = xasprintf("%s.old", operf->current);
	int err = 0;

	if (!operf->append && output_is_recording(old)) {
		err = output_remove(operf->previous);
		if (!err && rename(old, operf->previous))
			err = pr_err("cannot rename %s to %s: %m", old, operf->previous);
	}
	free(old);
	return err;
}

static void print_statistics(const struct profile *profile, FILE *out)
{
	for (u32 i = 0; i < profile->nr_stats; i++) {
		fputs_escaped(profile->stats[i].name, "", out);
		fprintf(out, ": %llu\n", profile->stats[i].value);
	}
}

static int write_log(const struct operf *operf)
{
	char *path = xasprintf("%s/operf.log", operf->samples);
	struct profile profile = {};
	int err = profile_load(&profile, operf->current);
	FILE *log;

	if (!err) {
		/* It may be another user's, or a link of theirs. */
		unlink(path);
		log = fopen(path, "wxe");
		if (log)
			print_statistics(&profile, log);
		if (!log || fclose(log))
			err = pr_err("cannot write %s: %m", path);
	}
	if (operf->verbose)
		print_statistics(&profile, stderr);
	profile_free(&profile);
	free(path);
	return err;
}

int cmd_operf(int argc, char **argv)
{
	static struct operf operf = { .session_dir = "oprofile_data" };
	static struct plan plan;
	int status, recording_err, filing_err;

	parse_options(&operf, argc, argv);
	if (events_check((const char *const *)operf.events, operf.nr_events, operf.callgraph))
		return EXIT_FAILURE;
	operf.samples = xasprintf("%s/samples", operf.session_dir);
	operf.current = xasprintf("%s/current", operf.samples);
	operf.previous = xasprintf("%s/previous", operf.samples);
	make_plan(&plan, &operf);
	if (prepare_session(&operf))
		return EXIT_FAILURE;

	if (!operf.command)
		pr_info("Ctrl-C or 'kill -SIGINT %d' stops profiling", getpid());
	recording_err = record_plan(&plan, &status);
	filing_err = keep_previous(&operf);
	if (recording_err && (status == CANNOT_RUN || status == NOT_FOUND))
		return EXIT_FAILURE;
	if (recording_err)
		return filing_err ? EXIT_BOTH : EXIT_RECORDING;

	filing_err |= write_log(&operf);
	if (status)
		pr_warn("the command ended with status %d", status);
	fputs("\nProfiling done.\n", stderr);
	return filing_err ? EXIT_FILING : !!status;
}
