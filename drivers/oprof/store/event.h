/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The events that samples are kept under, with their totals. An event is known
 * by its name, and outlives the counter and the run that sampled it.
 *
 * All of it needs the store's lock.
 */
#ifndef _OPROF_STORE_EVENT_H
#define _OPROF_STORE_EVENT_H

#include <linux/cpumask.h>
#include <linux/math64.h>
#include <linux/oprof.h>
#include <linux/time64.h>

#include "catalog/request.h"

#define OPROF_EVENTS_MAX	64

struct seq_file;

/* What a source has counted; the times are in nanoseconds. */
struct oprof_tally {
	u64 events;
	u64 enabled;
	u64 running;
	u64 throttled;
};

/**
 * struct oprof_event - something that was sampled
 * @id: its index in &oprof_events.by_id
 * @name: unique
 * @request: how the latest run asked for it
 * @encoding: and what that came to, on the first CPU that has the event
 * @note: why it stands in for the default event, or NULL
 * @source: how its samples arrived, or NULL if none has
 * @active: part of the latest run
 * @blank: it has not run since the last reset
 * @announced: the reader has been told of it
 * @samples: stored
 * @weight: theirs
 * @tally: over all CPUs and runs
 * @not_counting: CPUs where it could not be created or scheduled
 * @silent: CPUs where it counted, but never interrupted
 */
struct oprof_event {
	unsigned int id;
	char name[OPROF_EVENT_NAME_SIZE];
	struct oprof_request request;
	struct oprof_encoding encoding;
	const char *note;
	const char *source;
	bool active;
	bool blank;
	bool announced;
	u64 samples;
	u64 weight;
	struct oprof_tally tally;
	struct cpumask not_counting;
	struct cpumask silent;
};

struct oprof_events {
	struct oprof_event *by_id[OPROF_EVENTS_MAX];
	/* Those of the latest run. The session's lock is enough to read this. */
	struct oprof_event *by_counter[OPROF_COUNTERS_MAX];
};

/* In nanoseconds, and in whole ticks unless @tick_ns is 0. */
static inline u64 oprof_timer_period(const struct oprof_request *request, u32 tick_ns)
{
	u64 period = request->count ?: NSEC_PER_SEC / request->frequency;

	return tick_ns ? max_t(u64, DIV_ROUND_CLOSEST_ULL(period, tick_ns), 1) * tick_ns : period;
}

/* Return the first of @by_id from *@id on, and move *@id past it. */
static inline struct oprof_event *oprof_next_event(struct oprof_event *const *by_id,
						   unsigned int *id)
{
	struct oprof_event *event = NULL;

	while (!event && *id < OPROF_EVENTS_MAX)
		event = by_id[(*id)++];
	return event;
}

int oprof_events_adopt(struct oprof_events *events, const struct oprof_request *requests,
		       const struct oprof_encoding *encodings, const char *note,
		       struct oprof_why *why);
void oprof_events_prune(struct oprof_events *events);
void oprof_events_reset(struct oprof_events *events, bool running);
void oprof_events_destroy(struct oprof_events *events);
void oprof_event_show(struct seq_file *m, const struct oprof_event *event,
		      const char *before, const char *between, const char *after);

void oprof_events_announce_all(struct oprof_events *events);
size_t oprof_event_emit(struct oprof_events *events, void *to);

#endif /* _OPROF_STORE_EVENT_H */
