/* SPDX-License-Identifier: GPL-2.0 */
/* Steering the period of a perf event. */
#ifndef _OPROF_SOURCE_PERIOD_H
#define _OPROF_SOURCE_PERIOD_H

#include <linux/math64.h>
#include <linux/perf_event.h>

#include "source/source.h"

/* perf's mark on a counter that it is about to pause. */
#define OPROF_THROTTLED		(~0ULL)

/* First guesses at how often an event happens; perf corrects them within ticks. */
#define OPROF_CYCLES_PER_SEC	1000000000
#define OPROF_EVENTS_PER_SEC	30000000

/*
 * perf steers a frequency's period towards an even beat, with which periodic work
 * would fall into step. Push it by up to an eighth either way; perf takes an eighth
 * of the error back at each overflow, so the mean stays.
 */
static __always_inline void oprof_period_vary(struct oprof_source *source, struct hw_perf_event *hw)
{
	u64 eighth = hw->sample_period / 8;

	hw->sample_period += oprof_source_random(source, 2 * eighth + 1) - eighth;
}

static inline u64 oprof_period_guess(const struct perf_event_attr *attr)
{
	bool constant = attr->type == PERF_TYPE_HARDWARE &&
			(attr->config == PERF_COUNT_HW_CPU_CYCLES ||
			 attr->config == PERF_COUNT_HW_INSTRUCTIONS);

	return div_u64(constant ? OPROF_CYCLES_PER_SEC : OPROF_EVENTS_PER_SEC, attr->sample_freq);
}

/*
 * perf starts a frequency with a period of 1, so a run would open with a burst of
 * samples that weigh nothing. Start from a guess, before the counter first runs.
 */
static inline void oprof_period_prime(struct perf_event *counter)
{
	u64 period = oprof_period_guess(&counter->attr);

	counter->hw.sample_period = period;
	counter->hw.last_period = period;
	local64_set(&counter->hw.period_left, period);
}

#endif /* _OPROF_SOURCE_PERIOD_H */
