/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A source is one counter on one CPU: a perf event (counter.c), a timer (timer.c), the
 * scheduler (scheduler.c), or a perf event that follows a member's tasks (follower.c). It
 * is opened, which may fail, and later armed, which cannot. Only then does it take samples,
 * so a run that fails to start leaves none.
 *
 * The functions need their session's lock.
 */
#ifndef _OPROF_SOURCE_SOURCE_H
#define _OPROF_SOURCE_SOURCE_H

#include <linux/hrtimer.h>
#include <linux/math64.h>

#include "sample/sample.h"
#include "store/store.h"

struct oprof_source;
struct oprof_target;

struct oprof_source_ops {
	/* Amend @encoding to what was granted. On failure, say why unless it is -ENOMEM. */
	int (*open)(struct oprof_source *source, const struct oprof_request *request,
		    struct oprof_encoding *encoding, struct oprof_why *why);
	/* Take the starting totals. */
	void (*prepare)(struct oprof_source *source);
	/* Optional; called on its CPU, with interrupts off. */
	void (*start)(struct oprof_source *source);
	/* Give the totals since the open; return false if it is not counting. */
	bool (*read)(struct oprof_source *source, struct oprof_tally *tally);
	void (*close)(struct oprof_source *source);
};

/**
 * struct oprof_counter - what only counter.c or follower.c changes in a source
 * @perf: the perf event
 * @armed_at: its count when it was armed
 * @silent: it has counted several periods without an interrupt
 * @interval: the nanoseconds to aim for, where we keep a frequency and not perf; else 0
 * @overflowed_at: and when it last overflowed
 */
struct oprof_counter {
	struct perf_event *perf;
	u64 armed_at;
	bool silent;
	u32 interval;
	u64 overflowed_at;
};

/**
 * struct oprof_timer - what only timer.c changes in a source
 * @hrtimer: pinned to the source's CPU
 * @period: in nanoseconds
 * @varies: each tick is at another place in its period
 * @phase: where the next is
 * @stopped: when its CPU went offline, or 0
 * @excluded: time that it found the CPU in a mode that is not wanted
 * @slow_ticks: how many in a row were done late
 * @slow_since: when the first of those was due
 * @skipped: periods left out of the current pause
 */
struct oprof_timer {
	struct hrtimer hrtimer;
	u64 period;
	bool varies;
	u32 phase;
	ktime_t stopped;
	u64 excluded;
	unsigned int slow_ticks;
	ktime_t slow_since;
	u64 skipped;
};

/**
 * struct oprof_source - where one CPU's samples of one event come from
 * @inlet: where they go
 * @armed: taking samples
 * @weighed: the count up to which events have been given to samples
 * @noise: the state of oprof_source_random()
 * @throttled: how often it has been paused for interrupting too much
 * @arrival: how a sample last arrived other than by NMI, or NULL
 * @cpu: where
 * @store: the session's
 * @target: in a member's run, whom to sample; else NULL
 * @is_first: no CPU before this one has the event
 * @ops: set while it is open
 * @event: what it counts for
 * @started: when it was armed, unless it is a perf event
 * @harvested: what has been added to @event
 * @counter: if it is a perf event
 * @timer: if it is a timer
 */
struct oprof_source {
	struct oprof_inlet inlet;
	bool armed;
	u64 weighed;
	u32 noise;
	unsigned long throttled;
	const char *arrival;

	unsigned int cpu;
	struct oprof_store *store;
	const struct oprof_target *target;
	bool is_first;
	const struct oprof_source_ops *ops;
	struct oprof_event *event;
	ktime_t started;
	struct oprof_tally harvested;

	struct oprof_counter counter;
	struct oprof_timer timer;
} ____cacheline_aligned;

/*
 * A number below @limit, to keep a source from falling into step with periodic work.
 * Context: The source's handler.
 */
static __always_inline u64 oprof_source_random(struct oprof_source *source, u64 limit)
{
	source->noise = source->noise * 1664525 + 1013904223;
	return mul_u64_u32_shr(limit, source->noise, 32);
}

static inline bool oprof_needs_hardware(const struct oprof_encoding *encoding)
{
	return encoding->kind == OPROF_SOURCE_GENERIC || encoding->kind == OPROF_SOURCE_RAW;
}

void oprof_source_init(struct oprof_source *source, struct oprof_store *store, unsigned int cpu,
		       const struct oprof_target *target);
int oprof_source_open(struct oprof_source *source, const struct oprof_request *request,
		      struct oprof_encoding *encoding, bool stacks, struct oprof_why *why);
void oprof_source_arm(struct oprof_source *source, struct oprof_sampler *sampler);
void oprof_source_harvest(struct oprof_source *source);
void oprof_source_close(struct oprof_source *source);

#endif /* _OPROF_SOURCE_SOURCE_H */
