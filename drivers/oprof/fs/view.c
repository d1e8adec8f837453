// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "fs/file.h"
#include "fs/view.h"
#include "session/run.h"
#include "store/rows.h"

static size_t rows_size(const struct oprof_view *view, const struct oprof_store *store)
{
	return min_t(u64, (u64)oprof_rows_used(store) * view->type->passes, SZ_1G + SZ_1M);
}

/* Each open file is a copy of the store, so a member cannot have any number of them. */
static int charge(struct oprof_view *view, const struct oprof_store *store, struct oprof_why *why)
{
	/* The buckets and the index come to less than half as much again. */
	size_t size = sizeof(*view) + rows_size(view, store) * 3 / 2;

	if (!store->quota)
		return 0;
	if (!oprof_quota_take(store->quota, size))
		return oprof_fail(why, store->quota->error,
				  "your open files and unwind tables would take more than the module parameter \"%s\" allows: close some",
				  store->quota->parameter);
	view->charged = size;
	return 0;
}

static int copy_totals(struct oprof_view *view, const struct oprof_store *store)
{
	struct oprof_event *event;
	unsigned int id;

	for (id = 0; (event = oprof_next_event(store->events.by_id, &id));) {
		if (event->blank)
			continue;
		view->events[event->id] = kmemdup(event, sizeof(*event), GFP_KERNEL_ACCOUNT);
		if (!view->events[event->id])
			return -ENOMEM;
		view->nr_events++;
	}
	for (id = 0; id < OPROF_NR_PUBLIC_STATS; id++)
		view->stats[id] = oprof_store_stat(store, id);
	return 0;
}

static int copy_rows(struct oprof_view *view, const struct oprof_store *store)
{
	const struct oprof_view_type *type = view->type;
	struct oprof_row *row, *copy = (void *)view->scratch_row;
	unsigned int pass;

	if (oprof_table_init(&view->table, OPROF_TABLE_START + rows_size(view, store),
			     NUMA_NO_NODE))
		return -ENOMEM;

	for (row = oprof_rows_first(store); row; row = oprof_table_next(&store->table, row)) {
		for (pass = 0; pass < type->passes; pass++) {
			memcpy(view->scratch_row, row, row->size);
			/* The text files have no column for a cgroup. */
			if (!(copy->key.field.flags & OPROF_SAMPLE_CPU))
				copy->key.field.cpu = 0;
			if (type->project(view, copy, pass) &&
			    !oprof_table_add(&view->table, &copy->key, copy->frames, copy->samples,
					     copy->weight, OPROF_TABLE_START))
				return -ENOMEM;
		}
		cond_resched();
	}
	return 0;
}

/* List the rows, and the images that they refer to. */
static int index_rows(struct oprof_view *view)
{
	struct oprof_row *row;

	view->rows = kvmalloc_array(view->table.used / OPROF_ROW_SIZE(1), sizeof(*view->rows),
				    GFP_KERNEL_ACCOUNT);
	if (!view->rows)
		return -ENOMEM;

	for (row = oprof_table_first(&view->table); row;
	     row = oprof_table_next(&view->table, row)) {
		view->rows[view->nr_rows++] = row;
		oprof_mark_frames(view->images, row->frames, oprof_row_depth(row));
	}
	return 0;
}

static void pin_symbols(const struct oprof_view *view, int change)
{
	unsigned int i;

	for (i = 0; i < view->nr_rows; i++)
		oprof_names_pin_symbols(view->names, view->rows[i]->frames,
					oprof_row_depth(view->rows[i]), change);
}

/* The items are the head, each row, and the end. */
static void *view_start(struct seq_file *m, loff_t *position)
{
	const struct oprof_view *view = m->private;

	return *position <= (view->type->show_row ? view->nr_rows + 1 : 0) ? position : NULL;
}

static void *view_next(struct seq_file *m, void *item, loff_t *position)
{
	++*position;
	return view_start(m, position);
}

static void view_stop(struct seq_file *m, void *item)
{
}

static int view_show(struct seq_file *m, void *item)
{
	const struct oprof_view *view = m->private;
	loff_t position = *(loff_t *)item;

	if (!position)
		view->type->show_head(m, view);
	else if (position <= view->nr_rows)
		view->type->show_row(m, view, view->rows[position - 1]);
	else
		view->type->show_end(m, view);
	return 0;
}

static int view_release(struct inode *inode, struct file *file)
{
	struct oprof_view *view = ((struct seq_file *)file->private_data)->private;
	struct oprof_store *store = &oprof_node_of(file)->session->store;
	unsigned int id;

	if (view->names) {
		mutex_lock(&store->lock);
		pin_symbols(view, -1);
		oprof_names_unpin(view->names, view->images);
		mutex_unlock(&store->lock);
	}
	if (view->charged)
		oprof_quota_give_back(store->quota, view->charged);
	oprof_file_leave(file);

	for (id = 0; id < OPROF_EVENTS_MAX; id++)
		kfree(view->events[id]);
	oprof_table_destroy(&view->table);
	kvfree(view->rows);
	return seq_release_private(inode, file);
}

static int view_open(struct inode *inode, struct file *file)
{
	static const struct seq_operations operations = {
		.start = view_start,
		.next = view_next,
		.stop = view_stop,
		.show = view_show,
	};
	struct oprof_session *session = oprof_node_of(file)->session;
	struct oprof_store *store = &session->store;
	struct oprof_why why = {};
	struct oprof_view *view;
	int err = oprof_file_enter(file);

	if (err)
		return err;
	view = __seq_open_private(file, &operations, sizeof(*view));
	if (!view) {
		oprof_file_leave(file);
		return -ENOMEM;
	}
	view->type = oprof_node_of(file)->file->view;

	mutex_lock(&session->lock);
	oprof_run_harvest(session);
	view->backtrace_depth = session->settings.sampling.backtrace_depth;
	mutex_lock(&store->lock);
	oprof_store_catch_up(store);
	view->names = store->names;
	err = charge(view, store, &why) ?: copy_totals(view, store) ?: copy_rows(view, store) ?:
	      index_rows(view);
	if (view->names) {
		oprof_names_pin(view->names, view->images);
		pin_symbols(view, 1);
	}
	mutex_unlock(&store->lock);
	mutex_unlock(&session->lock);

	if (err)
		view_release(inode, file);
	else
		sort(view->rows, view->nr_rows, sizeof(*view->rows), view->type->compare, NULL);
	return oprof_refuse(session, file->f_path.dentry, err, &why);
}

const struct file_operations oprof_view_fops = {
	.owner = THIS_MODULE,
	.open = view_open,
	.release = view_release,
	.read = oprof_file_read,
	.llseek = seq_lseek,
};
