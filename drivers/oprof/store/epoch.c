// SPDX-License-Identifier: GPL-2.0
#include <linux/ktime.h>

#include "store/backlog.h"
#include "store/epoch.h"
#include "store/rows.h"

/* Make those that have ended part of the current one again. */
void oprof_epochs_reopen(struct oprof_epochs *epochs)
{
	if (epochs->count)
		epochs->started = epochs->ended[epochs->first].start;
	epochs->count = 0;
	epochs->rows_size = 0;
}

/* A run starts, or is reset. What nobody is there to read of earlier runs joins its first. */
void oprof_epochs_start(struct oprof_store *store, bool wanted)
{
	struct oprof_epochs *epochs = &store->epochs;

	if (!store->has_reader)
		oprof_epochs_reopen(epochs);
	epochs->started = wanted ? epochs->started ?: ktime_get_ns() : 0;
}

static void add_epoch(struct oprof_store *store, u64 now)
{
	struct oprof_epochs *epochs = &store->epochs;
	bool is_new = epochs->count < OPROF_EPOCHS_MAX;
	unsigned int slot = (epochs->first + epochs->count - !is_new) % OPROF_EPOCHS_MAX;
	struct oprof_epoch *epoch = &epochs->ended[slot];

	if (is_new)
		*epoch = (struct oprof_epoch) { .start = epochs->started };
	epoch->end = now;
	epoch->rows_size += oprof_rows_used(store) - epochs->rows_size;
	epochs->rows_size = oprof_rows_used(store);
	epochs->count += is_new;
	epochs->started = now;
	oprof_backlogs_end_epoch(store, slot);
}

/* The store has caught up with @now. If the reader is absent or late, the epoch goes on. */
void oprof_epoch_end(struct oprof_store *store, u64 now)
{
	struct oprof_epochs *epochs = &store->epochs;
	u32 room = store->table.limit / 2;

	if (!store->has_reader || !epochs->started || now <= epochs->started)
		return;
	/* Each epoch repeats rows. That must not be why a later sample is folded. */
	if (epochs->count < OPROF_EPOCHS_MAX && (!epochs->count || oprof_rows_used(store) < room))
		add_epoch(store, now);
	if (epochs->count > OPROF_EPOCHS_MAX / 2 || oprof_rows_used(store) > room / 2)
		oprof_store_wake_reader(store);
}

/* The run is over, and merged. */
void oprof_epochs_stop(struct oprof_store *store)
{
	if (store->epochs.started)
		add_epoch(store, ktime_get_ns());
	store->epochs.started = 0;
}

/* The reader has taken all the samples of the oldest. */
size_t oprof_epoch_emit(struct oprof_epochs *epochs, void *to)
{
	const struct oprof_epoch *epoch = &epochs->ended[epochs->first];
	struct oprof_epoch_record *record = to;

	if (!epochs->count)
		return 0;
	*record = (struct oprof_epoch_record) {
		.record = { OPROF_RECORD_EPOCH, sizeof(*record) },
		.start = epoch->start,
		.end = epoch->end,
		.wall_offset = ktime_mono_to_real(0),
	};
	epochs->first = (epochs->first + 1) % OPROF_EPOCHS_MAX;
	epochs->count--;
	return sizeof(*record);
}
