// SPDX-License-Identifier: GPL-2.0
/* Counts for people. The widths are fixed, so that intervals line up. */
#include "stat/results.h"
#include "util/escape.h"

#define COUNT_WIDTH	18
#define MODE_WIDTH	((int)strlen(":u"))

const char *group_digits(char text[GROUPED_SIZE], u64 value)
{
	char *start = &text[GROUPED_SIZE - 1];

	*start = '\0';
	for (int digits = 0; value || !digits; digits++, value /= 10) {
		if (digits && digits % 3 == 0)
			*--start = ',';
		*--start = (char)('0' + value % 10);
	}
	return start;
}

static double seconds(u64 nanoseconds)
{
	return (double)nanoseconds / NSEC_PER_SEC;
}

static void print_count(const struct result *row, FILE *out)
{
	char text[GROUPED_SIZE];

	if (row->count.problem)
		fprintf(out, "%*s", COUNT_WIDTH, "not counted");
	else if (row->event->is_time)
		fprintf(out, "%*.6f s", COUNT_WIDTH - 2, seconds(row->count.value));
	else
		fprintf(out, "%*s", COUNT_WIDTH, group_digits(text, row->count.value));
}

static void print_row(const struct results *results, const struct result *row, int name_width,
		      FILE *out)
{
	const struct counted_event *event = row->event;
	int padding = name_width + MODE_WIDTH + 2;

	print_count(row, out);
	padding -= fprintf(out, "  %s%s", event->name, !event->kernel ? ":u" : event->user ? "" : ":k");
	if (row->count.problem) {
		fprintf(out, "%*s  %s\n", padding, "", row->count.problem);
		return;
	}
	if (results->nr_runs > 1 || row->metric || count_is_scaled(&row->count))
		fprintf(out, "%*s", padding, "");
	if (results->nr_runs > 1)
		fprintf(out, "  +-%6.2f%%", row->deviation);
	if (row->metric)
		fprintf(out, "  %.2f%s", row->metric_value, row->metric->words);
	if (count_is_scaled(&row->count))
		fprintf(out, "  (scaled from %.1f%% of the time)", count_percent(&row->count));
	fputc('\n', out);
}

static void print_heading(const struct results *results, FILE *out)
{
	if (results->is_interval) {
		fprintf(out, "# %.3f to %.3f s\n", seconds(results->start), seconds(results->end));
		return;
	}
	fputs("# ", out);
	fputs_escaped(results->subject, "", out);
	fprintf(out, ": %.6f s", seconds(results->end));
	if (results->nr_runs > 1)
		fprintf(out, " +- %.2f%%, the mean of %u runs", results->time_deviation,
			results->nr_runs);
	fputc('\n', out);
}

void results_print_text(const struct results *results, bool is_first, FILE *out)
{
	bool narrowed = false;
	int name_width = 0;

	for (u32 i = 0; i < results->nr_rows; i++) {
		name_width = max_t(int, name_width, strlen(results->rows[i].event->name));
		narrowed |= results->rows[i].event->was_narrowed;
	}
	if (is_first && narrowed)
		fputs("# :u is user mode alone; kernel mode needs sudo, or kernel.perf_event_paranoid=1\n",
		      out);
	print_heading(results, out);
	for (u32 i = 0; i < results->nr_rows; i++)
		print_row(results, &results->rows[i], name_width, out);
}
