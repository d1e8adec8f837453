/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The store is the table that every CPU's samples are merged into, with their
 * frames named. The text files look at it; the reader takes rows from its start.
 *
 * oprof_store_lock guards it, and the images, symbols, events and statistics that
 * go with it. Every function but oprof_store_exit() needs it. It is never held
 * across an access to user memory or a filesystem.
 */
#ifndef _OPROF_STORE_H
#define _OPROF_STORE_H

#include <linux/mutex.h>

#include "table.h"

extern struct mutex oprof_store_lock;
extern struct oprof_table oprof_store;

int oprof_store_prepare(void);
void oprof_store_exit(void);
void oprof_store_flush(void);
void oprof_store_reset(bool running);

/* While the names are pinned, no image or symbol is freed. */
void oprof_store_pin_names(void);
void oprof_store_unpin_names(void);

u64 oprof_store_name_frame(u64 frame);
void oprof_store_count_snapshot(struct oprof_snapshot_record *snapshot);
void oprof_store_keep_snapshot(const struct oprof_snapshot_record *snapshot);

/* The reader takes rows from the start of the table. These see only the rest. */
struct oprof_row *oprof_store_first(void);
u32 oprof_store_used(void);
size_t oprof_store_emit(void *to, size_t wanted);

#endif /* _OPROF_STORE_H */
