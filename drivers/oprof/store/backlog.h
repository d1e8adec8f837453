/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A backlog is one CPU's ring of snapshots, as the store sees it:
 *
 *	tail ... named ... head
 *
 * The CPU adds records at the head. The worker names their frames and moves
 * "named". The reader takes named records from the tail. A backlog outlives its
 * run until it has been read.
 */
#ifndef _OPROF_STORE_BACKLOG_H
#define _OPROF_STORE_BACKLOG_H

#include "sample/snapshot.h"
#include "store/store.h"

struct oprof_snapshots *oprof_backlog_create(struct oprof_store *store, unsigned int cpu,
					     u32 stack_size);
u32 oprof_backlog_end(const struct oprof_backlog *backlog);
void oprof_backlog_name(struct oprof_store *store, struct oprof_backlog *backlog, u32 end);

void oprof_backlogs_destroy(struct oprof_store *store);
void oprof_backlogs_mark_names(struct oprof_store *store);
u64 oprof_backlogs_discard(struct oprof_store *store);
bool oprof_backlogs_unread(const struct oprof_store *store);
size_t oprof_backlogs_memory(const struct oprof_store *store);
void oprof_backlogs_end_epoch(struct oprof_store *store, unsigned int slot);
size_t oprof_backlogs_emit(struct oprof_store *store, void *to);

#endif /* _OPROF_STORE_BACKLOG_H */
