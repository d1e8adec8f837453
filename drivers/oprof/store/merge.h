/* SPDX-License-Identifier: GPL-2.0 */
/* Moving samples from the CPUs into a store, which must have its names. */
#ifndef _OPROF_STORE_MERGE_H
#define _OPROF_STORE_MERGE_H

#include "sample/sampler.h"
#include "store/store.h"

void oprof_merge_batch(struct oprof_store *store, unsigned int cpu, struct oprof_batch *batch);
void oprof_merge_all(struct oprof_store *store);
void oprof_recycle_names(struct oprof_store *store);

#endif /* _OPROF_STORE_MERGE_H */
