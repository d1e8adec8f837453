// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "stat/mean.h"

static double exact_mean(const struct mean *mean)
{
	return mean->nr_values ? (double)mean->sum / mean->nr_values : 0;
}

/* Welford's way, which does not lose a small spread among large counts. */
void mean_add(struct mean *mean, u64 value)
{
	double before = exact_mean(mean);

	mean->sum += value;
	if (mean->nr_values++)
		mean->squares += ((double)value - before) * ((double)value - exact_mean(mean));
}

u64 mean_value(const struct mean *mean)
{
	return mean->nr_values ? (mean->sum + mean->nr_values / 2) / mean->nr_values : 0;
}

double mean_deviation(const struct mean *mean)
{
	if (mean->nr_values < 2 || !mean->sum || mean->squares <= 0)
		return 0;
	return 100 * sqrt(mean->squares / (mean->nr_values - 1)) / exact_mean(mean);
}

void mean_count_add(struct mean_count *mean, const struct count *count)
{
	mean_add(&mean->value, count->value);
	mean_add(&mean->raw, count->raw);
	mean_add(&mean->enabled, count->enabled);
	mean_add(&mean->running, count->running);
	mean->problem = mean->problem ?: count->problem;
}

struct count mean_count_value(const struct mean_count *mean)
{
	return (struct count){
		.value = mean_value(&mean->value),
		.raw = mean_value(&mean->raw),
		.enabled = mean_value(&mean->enabled),
		.running = mean_value(&mean->running),
		.problem = mean->problem,
	};
}
