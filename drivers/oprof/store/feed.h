/* SPDX-License-Identifier: GPL-2.0 */
/* The samplers that feed a store during a run. */
#ifndef _OPROF_STORE_FEED_H
#define _OPROF_STORE_FEED_H

#include "sample/sampler.h"
#include "store/store.h"

struct oprof_sampler *oprof_feed_start(struct oprof_store *store, unsigned int cpu,
				       const struct oprof_sampling *sampling,
				       struct oprof_bell *flush);
int oprof_feeds_expect_python(struct oprof_store *store);
void oprof_feeds_quiesce(struct oprof_store *store);
void oprof_feeds_stop(struct oprof_store *store);
void oprof_feeds_forget_images(struct oprof_store *store);
size_t oprof_feeds_memory(const struct oprof_store *store);

#endif /* _OPROF_STORE_FEED_H */
