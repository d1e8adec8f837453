// SPDX-License-Identifier: GPL-2.0
/* oprof status */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "commands.h"
#include "control/driver.h"
#include "control/totals.h"
#include "util/alloc.h"
#include "util/escape.h"
#include "util/options.h"

static const char help[] =
	"Usage: oprof status\n"
	"\n"
	"Show whether the driver is sampling and for whom, its settings, and what it has\n"
	"counted since it was last reset.\n"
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
	}
	free(text);
	return 0;
}

static void print_event(const struct profile_event *event)
{
	printf("\n%s: %llu samples by %s, %llu events counted, ", event->name, event->samples,
	       event->source, event->events);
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
			print_event(&totals.events[i]);
	putchar('\n');
	for (u32 i = 0; i < totals.nr_stats; i++)
		if (totals.stats[i].value || !strncmp(totals.stats[i].name, "sample_", 7))
			printf("%-24s%llu\n", totals.stats[i].name, totals.stats[i].value);
	profile_free(&totals);
	return err;
}

int cmd_status(int argc, char **argv)
{
	static const char *const files[] = {
		"cpu_type", "backtrace_depth", "user_stack_size", "separate", "filter/pid",
		"filter/cgroup", "filter/cpus", "cpu_buffer_size", "buffer_size",
	};
	static const struct option options[] = { {} };
	int fs, err;

	option_next(argc, argv, options, help);
	if (optind < argc)
		usage_error("status takes no arguments");

	fs = driver_open();
	if (fs < 0)
		return EXIT_FAILURE;
	err = print_state(fs);
	for (size_t i = 0; !err && i < ARRAY_SIZE(files); i++)
		err = print_file(fs, files[i]);
	err = err ?: print_totals(fs);
	close(fs);
	return err ? EXIT_FAILURE : 0;
}
