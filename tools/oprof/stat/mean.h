/* SPDX-License-Identifier: GPL-2.0 */
/* Counts over several runs. Zeroed structures have seen none. */
#ifndef OPROF_STAT_MEAN_H
#define OPROF_STAT_MEAN_H

#include "stat/counters.h"

struct mean {
	u32 nr_values;
	u64 sum;
	double squares;		/* of the distances from the mean */
};

struct mean_count {
	struct mean value, raw, enabled, running;
	const char *problem;	/* of any run, since a mean of the others would mislead */
};

void mean_add(struct mean *mean, u64 value);
u64 mean_value(const struct mean *mean);
/* The sample standard deviation, in percent of the mean. */
double mean_deviation(const struct mean *mean);

void mean_count_add(struct mean_count *mean, const struct count *count);
struct count mean_count_value(const struct mean_count *mean);

#endif
