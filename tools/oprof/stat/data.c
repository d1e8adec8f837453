// SPDX-License-Identifier: GPL-2.0
/* Counts for programs, as oprof-stat(1) describes them. Fields may be added, never changed. */
#include "stat/results.h"
#include "util/escape.h"

#define FORMAT_VERSION 1

static const char *kind_of(const struct results *results)
{
	return results->is_interval ? "interval" : "total";
}

static const char *modes_of(const struct counted_event *event)
{
	if (event->kernel && event->user)
		return "all";
	return event->kernel ? "kernel" : "user";
}

static const char *status_of(const struct count *count)
{
	if (count->problem)
		return "not counted";
	return count_is_scaled(count) ? "scaled" : "counted";
}

static void print_csv_text(const char *text, FILE *out)
{
	bool quoted = strpbrk(text, "\",\r\n");

	fputs(quoted ? "\"" : "", out);
	for (; *text; text++) {
		if (*text == '"')
			fputc('"', out);
		fputc(*text, out);
	}
	fputs(quoted ? "\"" : "", out);
}

static void print_csv_row(const struct results *results, const struct result *row, FILE *out)
{
	const struct count *count = &row->count;

	fprintf(out, "%d,%s,%llu,%llu,%u,", FORMAT_VERSION, kind_of(results), results->start,
		results->end, results->nr_runs);
	print_csv_text(row->event->name, out);
	fprintf(out, ",%s,%s,", modes_of(row->event), status_of(count));
	if (count->problem)
		fputs(",,,,", out);
	else
		fprintf(out, "%llu,%llu,%llu,%llu,", count->value, count->raw, count->enabled,
			count->running);
	if (!count->problem && results->nr_runs > 1)
		fprintf(out, "%.4f", row->deviation);
	if (row->metric)
		fprintf(out, ",%s,%.4f,", row->metric->key, row->metric_value);
	else
		fputs(",,,", out);
	print_csv_text(count->problem ?: "", out);
	fputc('\n', out);
}

void results_print_csv(const struct results *results, bool is_first, FILE *out)
{
	if (is_first)
		fputs("version,kind,start_ns,end_ns,runs,event,modes,status,count,raw,enabled_ns,running_ns,deviation_percent,metric,metric_value,problem\n",
		      out);
	for (u32 i = 0; i < results->nr_rows; i++)
		print_csv_row(results, &results->rows[i], out);
}

static void print_json_row(const struct results *results, const struct result *row, FILE *out)
{
	const struct count *count = &row->count;

	fputs("{\"event\": ", out);
	fputs_json(row->event->name, out);
	fprintf(out, ", \"modes\": \"%s\", \"status\": \"%s\"", modes_of(row->event),
		status_of(count));
	if (count->problem) {
		fputs(", \"count\": null, \"problem\": ", out);
		fputs_json(count->problem, out);
	} else {
		fprintf(out, ", \"count\": %llu, \"raw\": %llu, \"enabled_ns\": %llu, \"running_ns\": %llu",
			count->value, count->raw, count->enabled, count->running);
	}
	if (!count->problem && results->nr_runs > 1)
		fprintf(out, ", \"deviation_percent\": %.4f", row->deviation);
	if (row->metric)
		fprintf(out, ", \"metric\": \"%s\", \"metric_value\": %.4f", row->metric->key,
			row->metric_value);
	fputc('}', out);
}

void results_print_json(const struct results *results, FILE *out)
{
	fprintf(out, "{\"version\": %d, \"kind\": \"%s\", \"subject\": ", FORMAT_VERSION,
		kind_of(results));
	fputs_json(results->subject, out);
	fprintf(out, ", \"start_ns\": %llu, \"end_ns\": %llu, \"runs\": %u, \"events\": [",
		results->start, results->end, results->nr_runs);
	for (u32 i = 0; i < results->nr_rows; i++) {
		fputs(i ? ", " : "", out);
		print_json_row(results, &results->rows[i], out);
	}
	fputs("]}\n", out);
}
