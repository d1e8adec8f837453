/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The events that samples are kept under, with their totals. An event is known
 * by its name, and outlives the counter and the run that sampled it.
 *
 * All of it needs oprof_store_lock.
 */
#ifndef _OPROF_EVENT_H
#define _OPROF_EVENT_H

#include <linux/cpumask.h>
#include <linux/oprof.h>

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
 * @id: its index in oprof_events[]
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

extern struct oprof_event *oprof_events[OPROF_EVENTS_MAX];
/* By counter, those of the latest run. oprof_run_lock is enough to read this. */
extern struct oprof_event *oprof_counter_events[OPROF_COUNTERS_MAX];

/* Return the first of @events from *@id on, and move *@id past it. */
static inline struct oprof_event *oprof_next_event(struct oprof_event *const *events,
						   unsigned int *id)
{
	struct oprof_event *event = NULL;

	while (!event && *id < OPROF_EVENTS_MAX)
		event = events[(*id)++];
	return event;
}

int oprof_events_adopt(const struct oprof_request *requests,
		       const struct oprof_encoding *encodings, const char *note,
		       struct oprof_why *why);
void oprof_events_prune(void);
void oprof_events_reset(bool running);
void oprof_events_destroy(void);
void oprof_event_show(struct seq_file *m, const struct oprof_event *event,
		      const char *before, const char *between, const char *after);

void oprof_events_announce_all(void);
size_t oprof_event_emit(void *to);

#endif /* _OPROF_EVENT_H */
