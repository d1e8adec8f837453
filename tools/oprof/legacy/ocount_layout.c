// SPDX-License-Identifier: GPL-2.0
/* ocount's two layouts. Scripts cut them up, so they are fixed. */
#include "legacy/ocount.h"
#include "stat/results.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/escape.h"
#include "util/file.h"

#define NAME_GAP	9
#define TARGET_WIDTH	10
#define COUNT_WIDTH	25
#define NOT_COUNTED	"Event not counted"

static bool separates(const struct ocount *ocount)
{
	return ocount->by_cpu || ocount->by_thread;
}

static int name_width(const struct ocount *ocount)
{
	size_t width = 0;

	for (u32 i = 0; i < ocount->counting.nr_events; i++)
		width = max(width, strlen(ocount->labels[i]));
	return (int)width + NAME_GAP;
}

static void warn_of_events(const struct counting *counting, const struct counters *counters)
{
	bool narrowed = false;

	for (u32 i = 0; i < counting->nr_events; i++) {
		const char *problem = counters_interval(counters, i, ALL_TARGETS).problem;

		if (problem)
			pr_warn("cannot count %s: %s", counting->events[i].name, problem);
		narrowed |= counting->events[i].was_narrowed;
	}
	if (narrowed)
		pr_warn("only user mode was counted; kernel mode needs sudo, or kernel.perf_event_paranoid=1");
}

static void print_duration(u64 nanoseconds, FILE *out)
{
	u64 seconds = nanoseconds / NSEC_PER_SEC, minutes = seconds / 60;

	fputs("Events were actively counted for ", out);
	if (minutes)
		fprintf(out, "%llu minute%s and %llu seconds.\n", minutes, minutes > 1 ? "s" : "",
			seconds % 60);
	else if (seconds)
		fprintf(out, "%.1f seconds.\n", (double)nanoseconds / NSEC_PER_SEC);
	else
		fprintf(out, "%llu nanoseconds.\n", nanoseconds);
}

static void print_subject(const struct ocount *ocount)
{
	static const char *const kinds[] = {
		[SCOPE_PROCESSES] = "process(es)", [SCOPE_THREADS] = "thread(s)", [SCOPE_CPUS] = "CPU(s)",
	};

	if (ocount->counting.command) {
		char *program = find_program(ocount->counting.command[0]);
		char *path = realpath(program, NULL);

		fputs_escaped(path ?: program, "", ocount->out);
		free(path);
		free(program);
	} else if (ocount->mode == 's') {
		fputs("the whole system", ocount->out);
	} else {
		fprintf(ocount->out, "the specified %s", kinds[ocount->counting.scope]);
	}
}

static void print_heading(const struct ocount *ocount, const struct progress *progress)
{
	FILE *out = ocount->out;
	bool scaled = false;

	for (u32 i = 0; i < ocount->counting.nr_events; i++) {
		struct count count = counters_interval(progress->counters, i, ALL_TARGETS);

		scaled |= count_is_scaled(&count);
	}
	fputc('\n', out);
	if (!ocount->counting.interval)
		print_duration(progress->now, out);
	fprintf(out, "Event counts (%s) for ", scaled ? "scaled" : "actual");
	print_subject(ocount);
	fprintf(out, ":\n\t%-*s", name_width(ocount), "Event");
	if (separates(ocount))
		fprintf(out, "%-*s", TARGET_WIDTH, ocount->by_cpu ? "CPU" : "Task ID");
	fprintf(out, "%-*s%% time counted\n", COUNT_WIDTH, "Count");
}

static void print_time(const struct ocount *ocount)
{
	u64 now = clock_ns(CLOCK_REALTIME);

	fprintf(ocount->out, "%s%llu", ocount->brief ? "timestamp," :
		"\nCurrent time (seconds since epoch): ", now / NSEC_PER_SEC);
	if (ocount->counting.interval % NSEC_PER_SEC)
		fprintf(ocount->out, ".%03llu", now % NSEC_PER_SEC / NSEC_PER_MSEC);
	fputs(ocount->brief ? "\n" : "", ocount->out);
}

static void print_line(const struct ocount *ocount, const struct counters *counters, u32 event,
		       u32 target)
{
	struct count count = counters_interval(counters, event, target);
	char text[GROUPED_SIZE];
	FILE *out = ocount->out;

	if (ocount->brief) {
		if (separates(ocount))
			fprintf(out, "%u,", counters->targets.values[target]);
		snprintf(text, sizeof(text), "%llu", count.value);
		fprintf(out, "%s,%s,", ocount->labels[event], count.problem ? "" : text);
	} else {
		fprintf(out, "\t%-*s", name_width(ocount), ocount->labels[event]);
		if (separates(ocount))
			fprintf(out, "%-*u", TARGET_WIDTH, counters->targets.values[target]);
		fprintf(out, "%-*s ", COUNT_WIDTH - 1,
			count.problem ? "-" : group_digits(text, count.value));
	}
	if (count.problem)
		fputs(NOT_COUNTED "\n", out);
	else
		fprintf(out, "%.2f\n", count_percent(&count));
}

int ocount_print(const struct counting *counting, const struct progress *progress)
{
	const struct counters *counters = progress->counters;
	struct ocount *ocount = counting->data;

	if (!ocount->has_printed)
		warn_of_events(counting, counters);
	ocount->has_printed = true;
	if (counting->interval)
		print_time(ocount);
	if (!ocount->brief)
		print_heading(ocount, progress);

	for (u32 i = 0; i < (separates(ocount) ? counters->targets.count : 1); i++)
		for (u32 event = 0; event < counting->nr_events; event++)
			print_line(ocount, counters, event, separates(ocount) ? i : ALL_TARGETS);
	return fflush(ocount->out) ? -1 : 0;
}
