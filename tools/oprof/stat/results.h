/* SPDX-License-Identifier: GPL-2.0 */
/* What "oprof stat" shows of an interval, a run, or the mean of several. */
#ifndef OPROF_STAT_RESULTS_H
#define OPROF_STAT_RESULTS_H

#include "stat/counters.h"

#define GROUPED_SIZE sizeof("18,446,744,073,709,551,615")

struct metric {
	const char *key;	/* for programs */
	const char *words;	/* for people, after the number */
	double factor;
};

struct result {
	const struct counted_event *event;
	struct count count;
	double deviation;		/* between runs, in percent of the mean */
	const struct metric *metric;	/* or NULL */
	double metric_value;
};

struct results {
	const char *subject;
	struct result *rows;
	u32 nr_rows;
	u32 nr_runs;
	bool is_interval;
	u64 start, end;		/* nanoseconds into the run */
	double time_deviation;
};

void results_derive_metrics(struct results *results);

/* @is_first: nothing has been printed yet. */
void results_print_text(const struct results *results, bool is_first, FILE *out);
void results_print_csv(const struct results *results, bool is_first, FILE *out);
void results_print_json(const struct results *results, FILE *out);

/* With commas between the thousands, in any locale. Returns a part of @text. */
const char *group_digits(char text[GROUPED_SIZE], u64 value);

#endif
