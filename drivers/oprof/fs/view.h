/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A view is a private copy of the store, regrouped and sorted for one open text
 * file. It pins the names that its frames refer to, so it can be printed at any
 * pace without a lock.
 */
#ifndef _OPROF_FS_VIEW_H
#define _OPROF_FS_VIEW_H

#include <linux/seq_file.h>
#include <linux/sort.h>

#include "base/stats.h"
#include "sample/table.h"
#include "store/event.h"
#include "store/names.h"

struct oprof_view {
	const struct oprof_view_type *type;
	struct oprof_names *names;	/* NULL if the store has none, and so no rows */
	struct oprof_table table;
	struct oprof_row **rows;
	size_t charged;			/* to the store's quota */
	unsigned int nr_rows;
	unsigned int nr_events;
	unsigned int backtrace_depth;
	struct oprof_event *events[OPROF_EVENTS_MAX];
	u64 stats[OPROF_NR_PUBLIC_STATS];
	DECLARE_BITMAP(images, OPROF_IMAGES_MAX);
	u64 scratch_row[OPROF_ROW_SIZE(OPROF_UNWIND_DEPTH_MAX) / sizeof(u64)];
};

/**
 * struct oprof_view_type - how to regroup the store, and print the result
 * @format: what a file for programs calls itself
 * @passes: how many rows each row of the store adds to
 * @project: change a copy of a row to the one that it adds to in @pass, or return
 *	false for none. Rows can only get shorter.
 * @compare: orders pointers to rows
 * @show_head: print what comes before the rows, or else the whole file
 * @show_row: optional
 * @show_end: goes with @show_row
 */
struct oprof_view_type {
	const char *format;
	unsigned int passes;
	bool (*project)(const struct oprof_view *view, struct oprof_row *row, unsigned int pass);
	cmp_func_t compare;
	void (*show_head)(struct seq_file *m, const struct oprof_view *view);
	void (*show_row)(struct seq_file *m, const struct oprof_view *view,
			 const struct oprof_row *row);
	void (*show_end)(struct seq_file *m, const struct oprof_view *view);
};

/* For a struct oprof_file that has a view. */
extern const struct file_operations oprof_view_fops;

/* The start of the function that a kernel frame is in. */
static inline u64 oprof_frame_function(u64 frame)
{
	return frame - OPROF_FRAME_SYMBOL_OFFSET(frame);
}

/* For sorting the greater first. */
static inline int oprof_descending(u64 a, u64 b)
{
	return (a < b) - (a > b);
}

#endif /* _OPROF_FS_VIEW_H */
