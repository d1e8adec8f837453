// SPDX-License-Identifier: GPL-2.0
#include <linux/bitmap.h>
#include <linux/sched/mm.h>

#include "store/backlog.h"
#include "store/feed.h"
#include "store/inspect.h"
#include "store/merge.h"
#include "store/python.h"
#include "store/rows.h"
#include "store/stop.h"
#include "store/unwind_tables.h"

/* Empty @batch, which no CPU is using and may be NULL. It counts as @cpu's. */
void oprof_merge_batch(struct oprof_store *store, unsigned int cpu, struct oprof_batch *batch)
{
	struct oprof_feed *feed = &store->feeds[cpu];
	struct oprof_names *names = store->names;
	struct mem_cgroup *memcg;
	struct oprof_row *row;
	unsigned int i;

	if (!batch)
		return;
	memcg = set_active_memcg(store->memcg);

	/* Only now is every image that the batch refers to certain to be pending. */
	oprof_inspect_pending(store);
	if (IS_ENABLED(CONFIG_OPROF_PYTHON) && batch->python)
		oprof_python_name_batch(names, batch);
	for (row = oprof_table_first(&batch->table); row;
	     row = oprof_table_next(&batch->table, row)) {
		if (unlikely(oprof_row_is_wait(store, row))) {
			oprof_stops_merge_row(store, cpu, batch, row);
			continue;
		}
		oprof_name_sample(names, &row->key.field, row->frames, row->samples, feed->stats);
		oprof_rows_add(store, &row->key, row->frames, row->samples, row->weight,
			       feed->stats);
	}
	for (i = 0; i < OPROF_NR_STATS; i++)
		feed->stats[i] += batch->stats[i];
	oprof_batch_clear(batch);
	set_active_memcg(memcg);
	cond_resched();
}

static void merge_snapshots(struct oprof_store *store, unsigned int cpu)
{
	u32 end = oprof_backlog_end(store->feeds[cpu].backlog);

	/* As above, for the records before @end. */
	oprof_inspect_pending(store);
	oprof_backlog_name(store, store->feeds[cpu].backlog, end);
}

void oprof_merge_all(struct oprof_store *store)
{
	struct oprof_waits *waits = IS_ENABLED(CONFIG_OPROF_OFF_CPU) ? store->waits : NULL;
	struct oprof_sampler *sampler;
	unsigned int cpu;

	if (waits)
		waits->merged_from = ktime_get_mono_fast_ns();
	for_each_cpu(cpu, &store->sampling) {
		sampler = store->feeds[cpu].sampler;
		oprof_merge_batch(store, cpu, oprof_sampler_collect(sampler, &sampler->nmi));
		oprof_merge_batch(store, cpu, oprof_sampler_collect(sampler, &sampler->irq));
		if (store->feeds[cpu].backlog)
			merge_snapshots(store, cpu);
	}
	if (waits)
		oprof_stops_pay_debts(store);
	oprof_inspect_pending(store);
}

static void mark_names(struct oprof_store *store)
{
	struct oprof_row *row;

	for (row = oprof_rows_first(store); row; row = oprof_table_next(&store->table, row))
		oprof_names_mark(store->names, row->frames, oprof_row_depth(row));
	oprof_backlogs_mark_names(store);
	if (IS_ENABLED(CONFIG_OPROF_OFF_CPU) && store->waits)
		oprof_stops_mark_names(store);
}

static void recycle_images(struct oprof_store *store)
{
	struct oprof_names *names = store->names;

	oprof_unwind_tables_sweep(store);
	bitmap_zero(names->retired, OPROF_IMAGES_MAX);
	oprof_symbols_mark_modules(&names->symbols, names->used);
	oprof_labels_retire(&names->labels, names->used, names->retired);

	oprof_feeds_forget_images(store);
	oprof_merge_all(store);
	mark_names(store);
	oprof_symbols_mark_modules(&names->symbols, names->used);
	oprof_labels_recycle(&names->labels, names->used, names->retired);
}

/* Without this, a machine that keeps making code would run out of images, tables or symbols. */
void oprof_recycle_names(struct oprof_store *store)
{
	struct oprof_names *names = store->names;
	bool lacks_images = oprof_images_crowded(&names->labels.images) ||
			    oprof_unwind_tables_crowded(store);
	bool lacks_symbols = oprof_symbols_crowded(&names->symbols);

	if (!lacks_images && !lacks_symbols)
		return;

	bitmap_zero(names->used, OPROF_IMAGES_MAX);
	bitmap_zero(names->symbols.used, OPROF_SYMBOL_IDS);
	mark_names(store);
	/* No CPU knows of symbols, so they can go at once. Their modules may then follow. */
	oprof_symbols_sweep(&names->symbols);
	if (lacks_images)
		recycle_images(store);
	/* The rows that it takes let go of more. */
	if (lacks_symbols)
		oprof_store_wake_reader(store);
}
