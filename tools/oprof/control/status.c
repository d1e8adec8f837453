// SPDX-License-Identifier: GPL-2.0
/* oprof status */
#include <dirent.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "commands.h"
#include "control/driver.h"
#include "control/session.h"
#include "control/totals.h"
#include "util/alloc.h"
#include "util/escape.h"
#include "util/file.h"
#include "util/options.h"

static const char help[] =
	"Usage: oprof status [OPTION]...\n"
	"\n"
	"Show whether a session is sampling and for whom, its settings, and what it has\n"
	"counted since it was last reset. Then list all the sessions.\n"
	"\n"
	"      --instance NAME     the session to show, without the list (default: /)\n"
	"\n"
	"Example:\n"
	"  sudo oprof status\n";

static void print_line(const char *key, const char *value)
{
	printf("%-24s", key);
	fputs_escaped(value, "", stdout);
	putchar('\n');
}

static int print_file(int fs, const char *file)
{
	char *text = driver_read(fs, file);

	if (!text)
		return -1;
	print_line(file, text);
	free(text);
	return 0;
}

static int print_state(int fs)
{
	char *text = driver_read(fs, "status"), *rest = text, *key, *value;

	if (!text)
		return -1;
	while ((key = next_status_line(&rest, &value))) {
		if (!strcmp(key, "running"))
			print_line("state", strcmp(value, "0") ? "running" : "stopped");
		else
			print_line(key, value);
		if (!strcmp(key, "stopped_by"))
			print_line("warning", "that process stopped the run under its reader, which gets no samples until 1 is written to enable");
	}
	free(text);
	return 0;
}

static void print_event(const struct profile_event *event, bool filtered)
{
	printf("\n%s: %llu samples by %s, %llu events counted%s, ", event->name, event->samples,
	       event->source, event->events, filtered ? " before the filter" : "");
	if (event->count)
		printf("one sample per %llu\n", event->count);
	else
		printf("aiming for %llu Hz\n", event->frequency);
	if (event->note)
		printf("  %s\n", event->note);
	if (event->throttled)
		printf("  throttled %llu times\n", event->throttled);
	if (event->not_counting && strcmp(event->not_counting, "none") != 0)
		printf("  not counting on CPUs %s\n", event->not_counting);
	if (event->silent && strcmp(event->silent, "none") != 0)
		printf("  counting but never interrupting on CPUs %s\n", event->silent);
}

static int print_totals(int fs)
{
	struct profile totals = {};
	int err = totals_read(fs, driver_nr_counters(fs), &totals);

	for (u32 i = 0; i < totals.nr_events; i++)
		if (totals.events[i].source)
			print_event(&totals.events[i], profile_stat(&totals, "sample_filtered"));
	putchar('\n');
	for (u32 i = 0; i < totals.nr_stats; i++)
		if (totals.stats[i].value || !strncmp(totals.stats[i].name, "sample_", 7))
			printf("%-24s%llu\n", totals.stats[i].name, totals.stats[i].value);
	profile_free(&totals);
	return err;
}

static int print_session(int root, const char *name)
{
	static const char *const files[] = {
		"cpu_type", "backtrace_depth", "user_stack_size", "separate", "filter/pid",
		"filter/cgroup", "filter/cpus", "cpu_buffer_size", "buffer_size",
	};
	int fs = session_open(root, name), err;

	if (fs < 0)
		return -1;
	err = print_state(fs);
	for (size_t i = 0; !err && i < ARRAY_SIZE(files); i++)
		err = print_file(fs, files[i]);
	err = err ?: print_totals(fs);
	close(fs);
	return err;
}

struct row {
	const char *running, *started_by, *reader, *events, *owner, *memory;
};

static struct row parse_row(char *text)
{
	struct row row = { "0", "none", "none", "none", "0", "0" };
	const struct {
		const char *key, **value;
	} fields[] = {
		{ "running", &row.running }, { "started_by", &row.started_by },
		{ "reader", &row.reader }, { "events", &row.events },
		{ "owner", &row.owner }, { "memory", &row.memory },
	};
	char *key, *value;

	while ((key = next_status_line(&text, &value)))
		for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
			if (!strcmp(key, fields[i].key))
				*fields[i].value = value;
	return row;
}

/* A session that has gone, or that the caller may not see, is left out. */
static void print_row(int root, const char *name, const char *status)
{
	char *text = read_text_at(root, status), *process;
	struct row row;

	if (!text)
		return;
	row = parse_row(text);
	process = escape(strcmp(row.reader, "none") ? row.reader : row.started_by, "");
	printf("%-16s %-8s %5s %6.1f MiB  %-23s %s\n", name,
	       strcmp(row.running, "0") ? "running" : "stopped", row.owner,
	       strtod(row.memory, NULL) / (1 << 20), process, row.events);
	free(process);
	free(text);
}

static int is_session(const struct dirent *entry)
{
	return entry->d_type == DT_DIR && entry->d_name[0] != '.';
}

static void print_sessions(int root)
{
	struct dirent **entries;
	int count = scandirat(root, "instances", &entries, is_session, versionsort);

	/* The first release's driver has no others. */
	if (count < 0)
		return;
	printf("\n%-16s %-8s %5s %10s  %-23s %s\n", "SESSION", "STATE", "UID", "MEMORY", "PROCESS",
	       "EVENTS");
	print_row(root, SESSION_ROOT, "status");
	for (int i = 0; i < count; i++) {
		char *status = xasprintf("instances/%s/status", entries[i]->d_name);

		print_row(root, entries[i]->d_name, status);
		free(status);
		free(entries[i]);
	}
	free(entries);
}

int cmd_status(int argc, char **argv)
{
	enum { OPT_INSTANCE = 256 };
	static const struct option options[] = {
		{ "instance", required_argument, NULL, OPT_INSTANCE },
		{}
	};
	const char *instance = NULL;
	int root, err = 0;

	while (option_next(argc, argv, options, help) == OPT_INSTANCE)
		instance = optarg;
	if (optind < argc)
		usage_error("status takes no arguments");

	root = driver_open();
	if (root < 0)
		return EXIT_FAILURE;
	if (instance || !driver_takes_us_for_member(root))
		err = print_session(root, instance ?: SESSION_ROOT);
	if (!err && !instance)
		print_sessions(root);
	close(root);
	return err ? EXIT_FAILURE : 0;
}
