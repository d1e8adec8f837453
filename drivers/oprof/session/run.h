/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A run is a session's sources on all CPUs, from enable to disable. All of it needs
 * the session's lock.
 */
#ifndef _OPROF_SESSION_RUN_H
#define _OPROF_SESSION_RUN_H

#include "session/owner.h"
#include "session/session.h"
#include "source/source.h"

/**
 * struct oprof_run - what is being sampled; the arrays are indexed by counter
 * @session: whose it is
 * @starter: who wrote to "enable"
 * @target: in a member's session, whom to sample
 * @requests: the settings, with the default event filled in
 * @first: the encodings on the first CPU that has each event
 * @scratch: the encodings on the CPU being opened
 * @note: why the default event is the timer, or NULL
 * @hotplug: our instance of the cpuhp state
 * @holding: on the list in holders.c
 * @opened: CPUs whose sources have been opened
 * @stale: CPUs that have gone or come since then; set without the lock
 * @sources: by CPU, and then by counter
 */
struct oprof_run {
	struct oprof_session *session;
	struct oprof_owner starter;
	struct oprof_target target;
	struct oprof_request requests[OPROF_COUNTERS_MAX];
	struct oprof_encoding first[OPROF_COUNTERS_MAX];
	struct oprof_encoding scratch[OPROF_COUNTERS_MAX];
	const char *note;
	struct hlist_node hotplug;
	struct list_head holding;
	struct cpumask opened;
	struct cpumask stale;
	struct oprof_source *sources[];
};

static inline bool oprof_request_is_used(const struct oprof_request *request)
{
	return request->event[0] && request->enabled;
}

/* Starting what runs, or stopping what does not, does nothing. */
int oprof_run_start(struct oprof_session *session, struct oprof_why *why);
void oprof_run_stop(struct oprof_session *session);
void oprof_run_harvest(struct oprof_session *session);

#endif /* _OPROF_SESSION_RUN_H */
