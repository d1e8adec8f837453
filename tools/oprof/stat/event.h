/* SPDX-License-Identifier: GPL-2.0 */
/* From an event's spec to what perf_event_open() is told. */
#ifndef OPROF_STAT_EVENT_H
#define OPROF_STAT_EVENT_H

#include "events/tables.h"
#include "stat/ids.h"

/* A hybrid chip has a PMU for each kind of core, and an event needs a counter on each. */
struct event_part {
	u32 type;
	u64 config;
	u64 config1;
	const struct ids *cpus;		/* NULL for all */
};

struct counted_event {
	char *name;
	struct event_part parts[OPROF_PMUS_MAX];
	u32 nr_parts;
	bool is_time;
	bool is_kernel_only;		/* it never happens in user mode */
	bool kernel, user;
	bool was_narrowed;		/* to user mode, for want of permission */
	char *problem;			/* why it cannot be counted, or NULL */
};

/*
 * A spec's count is ignored. Fails if the spec is wrong, but not if it is only
 * this machine that cannot count it: that is the event's problem.
 */
int event_from_spec(struct counted_event *event, const char *spec);

#endif
