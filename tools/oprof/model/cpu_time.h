/* SPDX-License-Identifier: GPL-2.0 */
/* How long the profiled tasks were on a CPU. */
#ifndef OPROF_MODEL_CPU_TIME_H
#define OPROF_MODEL_CPU_TIME_H

#include "recording/profile.h"

struct cpu_time {
	u64 ns;
	bool is_known;
	bool is_estimate;	/* from a count of samples and their frequency */
	const char *mode;	/* "", or like " in user mode" if only that was sampled */
};

/* To be called before the timer and the waits are joined, and before any filter. */
struct cpu_time cpu_time_of(const struct profile *profile);

#endif
