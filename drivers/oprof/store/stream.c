// SPDX-License-Identifier: GPL-2.0
#include "store/backlog.h"
#include "store/held.h"
#include "store/rows.h"
#include "store/stream.h"

static_assert(sizeof(struct oprof_header_record) == 16);
static_assert(sizeof(struct oprof_event_record) == 176);
static_assert(sizeof(struct oprof_image_record) == 80);
static_assert(sizeof(struct oprof_symbol_record) == 16);
static_assert(sizeof(struct oprof_lines_record) == 16);
static_assert(sizeof(struct oprof_samples_record) == 56);
static_assert(sizeof(struct oprof_callers_record) == 16);
static_assert(sizeof(struct oprof_epoch_record) == 32);
static_assert(sizeof(struct oprof_mappings_record) == 16);
static_assert(sizeof(struct oprof_snapshot_record) == 352);

/* A new reader knows no names. */
void oprof_stream_begin(struct oprof_store *store)
{
	store->has_reader = true;
	store->woken = true;
	oprof_events_announce_all(&store->events);
	if (!store->names)
		return;
	oprof_labels_announce_all(&store->names->labels);
	oprof_symbols_announce_all(&store->names->symbols);
}

/* No run that takes snapshots may be going on. */
void oprof_stream_end(struct oprof_store *store)
{
	store->has_reader = false;
	oprof_held_release_all(store);
	oprof_backlogs_destroy(store);
}

/* Whether the reader has been woken, and would find something. */
bool oprof_stream_ready(const struct oprof_store *store)
{
	if (store->end_of_run)
		return true;
	return store->woken && store->names &&
	       (oprof_rows_used(store) || oprof_labels_unannounced(&store->names->labels) ||
		oprof_backlogs_unread(store) || store->epochs.count);
}

/* Take the record of one name that the reader lacks. */
static size_t take_name(struct oprof_store *store, void *to)
{
	size_t size = oprof_event_emit(&store->events, to);

	if (size || !store->names)
		return size;
	return oprof_label_emit(&store->names->labels, to) ?:
	       oprof_symbol_emit(&store->names->symbols, to);
}

/* An epoch's record follows the last of its samples. */
static size_t take_samples(struct oprof_store *store, void *to, size_t wanted)
{
	return oprof_rows_emit(store, to, wanted) ?: oprof_backlogs_emit(store, to) ?:
	       oprof_epoch_emit(&store->epochs, to);
}

/**
 * oprof_stream_take() - take whole records out of the store
 * @store: where from
 * @to: room for @wanted bytes and %OPROF_RECORD_MAX more
 * @wanted: stop once there is this much
 *
 * Return: their length.
 */
size_t oprof_stream_take(struct oprof_store *store, void *to, size_t wanted)
{
	size_t size, taken = 0;

	/* The names are exhausted before anything that may refer to them. */
	while (taken < wanted && (size = take_name(store, to + taken)))
		taken += size;
	while (taken < wanted && (size = take_samples(store, to + taken, wanted - taken)))
		taken += size;

	if (taken < wanted && !store->end_of_run)
		WRITE_ONCE(store->woken, false);
	return taken;
}
