// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <linux/slab.h>

#include "store/backlog.h"
#include "store/feed.h"
#include "store/held.h"
#include "store/merge.h"
#include "store/rows.h"
#include "store/sleepers.h"
#include "store/store.h"
#include "store/unwind_tables.h"

/* A module's init code is freed after LIVE, and the rest after GOING. */
static int module_event(struct notifier_block *block, unsigned long state, void *module)
{
	struct oprof_store *store = container_of(block, struct oprof_store, module_notifier);

	mutex_lock(&store->lock);
	oprof_store_flush(store);
	oprof_symbols_forget_addresses(&store->names->symbols);
	mutex_unlock(&store->lock);
	return NOTIFY_OK;
}

void oprof_store_watch_modules(struct oprof_store *store)
{
	register_module_notifier(&store->module_notifier);
}

void oprof_store_unwatch_modules(struct oprof_store *store)
{
	unregister_module_notifier(&store->module_notifier);
	mutex_lock(&store->lock);
	oprof_symbols_forget_addresses(&store->names->symbols);
	mutex_unlock(&store->lock);
}

int oprof_store_init(struct oprof_store *store)
{
	store->feeds = kvcalloc(nr_cpu_ids, sizeof(*store->feeds), GFP_KERNEL_ACCOUNT);
	if (!store->feeds)
		return -ENOMEM;
	mutex_init(&store->lock);
	init_waitqueue_head(&store->waiting);
	INIT_LIST_HEAD(&store->unwind_tables);
	oprof_held_init(store);
	store->module_notifier.notifier_call = module_event;
	return 0;
}

void oprof_store_destroy(struct oprof_store *store)
{
	mutex_lock(&store->lock);
	oprof_store_reset(store, false);
	oprof_unwind_tables_drop(store, false);
	oprof_events_destroy(&store->events);
	mutex_unlock(&store->lock);
	cancel_delayed_work_sync(&store->release);
	kvfree(store->feeds);
}

/**
 * oprof_store_prepare() - size the store for a run
 * @store: it keeps what it holds, even if that is more than @limit
 * @limit: the bytes of rows to hold before folding
 * @watershed: wake the reader when this many are left
 * @new_image: to ring when a sampler has added an image
 *
 * Return: 0 or -ENOMEM.
 */
int oprof_store_prepare(struct oprof_store *store, size_t limit, size_t watershed,
			struct oprof_bell *new_image)
{
	if (!store->names)
		store->names = oprof_names_create(new_image);
	if (!store->names)
		return -ENOMEM;
	oprof_unwind_tables_match_all(store);
	oprof_backlogs_destroy(store);

	if (oprof_rows_resize(store, limit))
		return -ENOMEM;
	store->wake_level = store->table.limit - min_t(size_t, watershed, store->table.limit / 2);
	return 0;
}

/* Bring the store and the statistics up to date with every CPU. */
void oprof_store_flush(struct oprof_store *store)
{
	lockdep_assert_held(&store->lock);
	if (!store->names)
		return;
	oprof_merge_all(store);
	oprof_recycle_names(store);
	if (oprof_rows_used(store) > store->wake_level || oprof_backlogs_unread(store))
		oprof_store_wake_reader(store);
}

/* Likewise, and with the waits that are still going on. */
void oprof_store_catch_up(struct oprof_store *store)
{
	oprof_store_flush(store);
	if (IS_ENABLED(CONFIG_OPROF_OFF_CPU) && store->waits)
		oprof_sleepers_charge(store);
}

/* Return how many samples were discarded that no reader had taken. */
u64 oprof_store_reset(struct oprof_store *store, bool running)
{
	bool keeps_time = running && store->epochs.started;
	unsigned int cpu;
	u64 discarded;

	if (store->names)
		oprof_merge_all(store);
	if (IS_ENABLED(CONFIG_OPROF_OFF_CPU) && store->waits)
		oprof_sleepers_charge(store);
	discarded = oprof_backlogs_discard(store) + oprof_rows_discard(store);
	oprof_epochs_start(store, keeps_time);
	oprof_events_reset(&store->events, running);
	for_each_possible_cpu(cpu)
		memset(store->feeds[cpu].stats, 0, sizeof(store->feeds[cpu].stats));
	store->end_of_run = false;
	if (running || !store->names)
		return discarded;

	oprof_backlogs_destroy(store);
	oprof_held_release_all(store);
	oprof_rows_destroy(store);
	oprof_names_put(store->names);
	store->names = NULL;
	return discarded;
}

u64 oprof_store_stat(const struct oprof_store *store, enum oprof_stat stat)
{
	unsigned int cpu;
	u64 total = 0;

	for_each_possible_cpu(cpu)
		total += store->feeds[cpu].stats[stat];
	return total;
}

/* The bytes in its buffers, and in those of its samplers. */
size_t oprof_store_memory(const struct oprof_store *store)
{
	if (!store->names)
		return 0;
	return sizeof(*store->names) + store->names->symbols.memory +
	       oprof_table_memory(&store->table) + oprof_feeds_memory(store) +
	       oprof_backlogs_memory(store) + (store->waits ? store->waits->memory : 0);
}
