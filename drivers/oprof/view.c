// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "fs.h"
#include "run.h"
#include "settings.h"
#include "store.h"
#include "view.h"

static int copy_totals(struct oprof_view *view)
{
	struct oprof_event *event;
	unsigned int id;

	for (id = 0; (event = oprof_next_event(oprof_events, &id));) {
		if (event->blank)
			continue;
		view->events[event->id] = kmemdup(event, sizeof(*event), GFP_KERNEL);
		if (!view->events[event->id])
			return -ENOMEM;
		view->nr_events++;
	}
	for (id = 0; id < OPROF_NR_PUBLIC_STATS; id++)
		view->stats[id] = oprof_stat_total(id);
	return 0;
}

static int copy_rows(struct oprof_view *view)
{
	static u64 scratch[OPROF_ROW_SIZE(OPROF_DEPTH_MAX) / sizeof(u64)];
	const struct oprof_view_type *type = view->type;
	u64 size = (u64)oprof_store_used() * type->passes;
	struct oprof_row *row, *copy = (void *)scratch;
	unsigned int pass;

	if (oprof_table_init(&view->table, OPROF_TABLE_START + min_t(u64, size, SZ_1G + SZ_1M),
			     NUMA_NO_NODE))
		return -ENOMEM;

	for (row = oprof_store_first(); row; row = oprof_table_next(&oprof_store, row)) {
		for (pass = 0; pass < type->passes; pass++) {
			memcpy(scratch, row, row->size);
			if (type->project(copy, pass) &&
			    !oprof_table_add(&view->table, &copy->key, copy->frames, copy->samples,
					     copy->weight, OPROF_TABLE_START))
				return -ENOMEM;
		}
		cond_resched();
	}
	return 0;
}

static int sort_rows(struct oprof_view *view)
{
	struct oprof_row *row;
	unsigned int i;

	view->rows = kvmalloc_array(view->table.used / OPROF_ROW_SIZE(1), sizeof(*view->rows),
				    GFP_KERNEL);
	if (!view->rows)
		return -ENOMEM;

	for (row = oprof_table_first(&view->table); row;
	     row = oprof_table_next(&view->table, row)) {
		view->rows[view->nr_rows++] = row;
		for (i = 0; i < row->key.field.depth; i++)
			__set_bit(OPROF_FRAME_IMAGE(row->frames[i]), view->images);
	}
	sort(view->rows, view->nr_rows, sizeof(*view->rows), view->type->compare, NULL);
	return 0;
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
	unsigned int id;

	mutex_lock(&oprof_store_lock);
	oprof_store_unpin_names();
	mutex_unlock(&oprof_store_lock);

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
	const struct oprof_file *kind = inode->i_private;
	struct oprof_view *view;
	int err = oprof_fs_permit(file);

	if (err)
		return err;
	view = __seq_open_private(file, &operations, sizeof(*view));
	if (!view)
		return -ENOMEM;
	view->type = kind->view;

	mutex_lock(&oprof_run_lock);
	oprof_run_harvest();
	view->backtrace_depth = oprof_settings.backtrace_depth;
	mutex_lock(&oprof_store_lock);
	oprof_store_flush();
	oprof_store_pin_names();
	err = copy_totals(view) ?: copy_rows(view);
	mutex_unlock(&oprof_store_lock);
	mutex_unlock(&oprof_run_lock);

	err = err ?: sort_rows(view);
	if (err)
		view_release(inode, file);
	return err;
}

const struct file_operations oprof_view_fops = {
	.owner = THIS_MODULE,
	.open = view_open,
	.release = view_release,
	.read = seq_read,
	.llseek = seq_lseek,
};
