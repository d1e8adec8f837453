/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sends a series, oldest first. An interval is marked only after the server has
 * answered for all of it, so a kill can repeat one interval, but cannot lose any.
 */
#ifndef OPROF_PUSH_SPOOL_H
#define OPROF_PUSH_SPOOL_H

#include "push/interval.h"
#include "push/ledger.h"
#include "push/server.h"

/* Times are in nanoseconds. */
struct spool {
	const char *series;	/* its directory or its prefix */
	struct server server;
	struct ledger ledger;
	struct interval_options packing;
	u64 max_age;
	u64 retry_delay;
	u64 retries;
	bool follows;		/* and so never gives up */

	u64 last_serial;	/* of the intervals that were dealt with */
	bool lost_samples;
};

/* Deals with each finished interval. Fails if it gave up, and left some for later. */
int spool_drain(struct spool *spool);
void spool_sleep(u64 ns);

#endif
