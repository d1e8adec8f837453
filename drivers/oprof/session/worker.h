/* SPDX-License-Identifier: GPL-2.0 */
/* When the work that a run's samplers leave behind gets done. */
#ifndef _OPROF_SESSION_WORKER_H
#define _OPROF_SESSION_WORKER_H

#include "base/work.h"

struct oprof_store;

/**
 * struct oprof_worker - one session's deferred work
 * @store: what it works on
 * @flush: rung when a CPU's table or ring is filling up
 * @new_image: rung when an image needs its label
 * @periodic: flushes regardless
 * @interval: the length of an epoch in jiffies, or 0
 * @epoch_due: when the current one is to end
 */
struct oprof_worker {
	struct oprof_store *store;
	struct oprof_bell flush;
	struct oprof_bell new_image;
	struct delayed_work periodic;
	unsigned long interval;
	unsigned long epoch_due;
};

void oprof_worker_init(struct oprof_worker *worker, struct oprof_store *store);
void oprof_worker_start(struct oprof_worker *worker, unsigned int interval_ms);
/* Once the samplers are gone. It waits for the work, so not under the store's lock. */
void oprof_worker_stop(struct oprof_worker *worker);

#endif /* _OPROF_SESSION_WORKER_H */
