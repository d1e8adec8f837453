/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Epochs tell the reader when samples were taken. Time is not in a row's key: ending
 * an epoch only keeps later samples out of the rows that the store has by then.
 *
 * All of it needs the store's lock.
 */
#ifndef _OPROF_STORE_EPOCH_H
#define _OPROF_STORE_EPOCH_H

#include <linux/types.h>

#define OPROF_EPOCHS_MAX	64

struct oprof_store;

struct oprof_epoch {
	u64 start;
	u64 end;
	u32 rows_size;	/* the bytes in its unread rows */
};

/**
 * struct oprof_epochs - those that the reader has yet to be told of
 * @started: when the current one did; 0 if time is not kept
 * @rows_size: the sum of that of those that have ended
 * @first: the oldest of those
 * @count: how many they are
 * @ended: a ring
 */
struct oprof_epochs {
	u64 started;
	u32 rows_size;
	unsigned int first;
	unsigned int count;
	struct oprof_epoch ended[OPROF_EPOCHS_MAX];
};

void oprof_epochs_start(struct oprof_store *store, bool wanted);
void oprof_epoch_end(struct oprof_store *store, u64 now);
void oprof_epochs_stop(struct oprof_store *store);
void oprof_epochs_reopen(struct oprof_epochs *epochs);
size_t oprof_epoch_emit(struct oprof_epochs *epochs, void *to);

#endif /* _OPROF_STORE_EPOCH_H */
