/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's counters for a set of events, on each of a set of CPUs or tasks. */
#ifndef OPROF_STAT_COUNTERS_H
#define OPROF_STAT_COUNTERS_H

#include "stat/event.h"

#define EVENTS_MAX	256
#define ALL_TARGETS	UINT32_MAX

enum scope {
	SCOPE_COMMAND,		/* from its exec, with all that it starts */
	SCOPE_PROCESSES,	/* with all that they start from now on */
	SCOPE_THREADS,
	SCOPE_CPUS,
};

struct counter;

struct counters {
	struct counted_event *events;
	u32 nr_events;
	enum scope scope;
	struct ids targets;		/* CPUs or threads */
	struct counter *counters;	/* by event, target and part */
};

/**
 * struct count - an event over some time
 * @value: @raw, scaled up for the time that the event had no counter
 * @raw: what was seen
 * @enabled: the nanoseconds that it should have been counted, over all CPUs or threads
 * @running: and those that it was
 * @problem: why there is no value, or NULL
 */
struct count {
	u64 value;
	u64 raw;
	u64 enabled;
	u64 running;
	const char *problem;
};

/*
 * Set all members but the last, first. An event that is refused gets its problem.
 * This fails, in silence, only if all are. The counters are to be closed either way.
 */
int counters_open(struct counters *counters);
/* Those of a command start by themselves. */
void counters_start(const struct counters *counters);
/* Ends an interval. */
void counters_read(struct counters *counters);
void counters_close(struct counters *counters);

/* @target is a position, or ALL_TARGETS. */
struct count counters_total(const struct counters *counters, u32 event, u32 target);
struct count counters_interval(const struct counters *counters, u32 event, u32 target);

static inline bool count_is_scaled(const struct count *count)
{
	return !count->problem && count->running < count->enabled;
}

static inline double count_percent(const struct count *count)
{
	return count_is_scaled(count) ? 100.0 * (double)count->running / (double)count->enabled : 100;
}

#endif
