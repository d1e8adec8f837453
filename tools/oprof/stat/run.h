/* SPDX-License-Identifier: GPL-2.0 */
/* One run of counting: until its command or processes end, its time is up, or a signal comes. */
#ifndef OPROF_STAT_RUN_H
#define OPROF_STAT_RUN_H

#include "stat/counters.h"

/* Times are nanoseconds, and these two count from the start. */
struct progress {
	const struct counters *counters;
	u64 interval_start;
	u64 now;
	bool is_last;
};

struct counting {
	struct counted_event *events;
	u32 nr_events;
	enum scope scope;
	struct ids ids;		/* the processes, threads or CPUs */
	char **command;		/* outside SCOPE_COMMAND, it only sets how long to count */
	u64 interval;		/* these two may be 0 */
	u64 duration;

	/* Called after each interval, and at the end. If it fails, the run ends there. */
	int (*report)(const struct counting *counting, const struct progress *progress);
	void *data;

	bool was_interrupted;
	int command_status;	/* as a shell would give it */
};

/* Fails on a wrong spec, and beyond EVENTS_MAX. */
int counting_add_event(struct counting *counting, const char *spec);
/* Fails if nothing can be counted, or the command cannot be run. It may be repeated. */
int counting_run(struct counting *counting);

#endif
