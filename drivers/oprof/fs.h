/* SPDX-License-Identifier: GPL-2.0 */
/* oprofilefs: a fixed tree of files, each described by a struct oprof_file. */
#ifndef _OPROF_FS_H
#define _OPROF_FS_H

#include <linux/sched.h>
#include <linux/seq_file.h>

#include "error_log.h"
#include "stats.h"

struct oprof_view_type;

/* The index of a file that belongs to no counter or CPU. */
#define OPROF_NO_INDEX	UINT_MAX

/* One file in the tree: its description, and the counter or CPU that it is for. */
struct oprof_node {
	const struct oprof_file *file;
	unsigned int index;
};

/**
 * struct oprof_file - a kind of file; arrays of them end with an empty one
 * @name: its name
 * @show: print it, under oprof_run_lock
 * @store: take a write, trimmed and not empty, under oprof_run_lock. On failure,
 *	change nothing and say why.
 * @fops: for a file that does its own reading instead
 * @command: it can be written during a run, unlike a setting
 * @any_text: an empty line will do
 * @public: reading it takes no privilege
 * @view: for a text file, what it makes of the store
 * @stat: for a file of stats/, which
 * @number: for a number, where it is kept
 * @size: its width
 * @stride: how far on that of the next counter is
 * @min: its least value
 * @max: its greatest
 */
struct oprof_file {
	const char *name;
	void (*show)(struct seq_file *m, const struct oprof_node *node);
	int (*store)(const struct oprof_node *node, char *text, struct oprof_why *why);
	const struct file_operations *fops;
	bool command;
	bool any_text;
	bool public;

	union {
		const struct oprof_view_type *view;
		enum oprof_stat stat;
		struct {
			void *number;
			u16 size;
			u16 stride;
			u32 min;
			u64 max;
		};
	};
};

#define OPROF_NUMBER_FILE(file_name, variable, step, least, greatest) {	\
	.name = file_name,						\
	.show = oprof_number_show,					\
	.store = oprof_number_store,					\
	.number = &(variable),						\
	.size = sizeof(variable),					\
	.stride = step,							\
	.min = least,							\
	.max = greatest,						\
}

/* A process to name to whoever finds the driver busy. */
struct oprof_owner {
	struct pid *pid;
	char comm[TASK_COMM_LEN];
};

extern const struct oprof_file oprof_control_files[];
extern const struct oprof_file oprof_counter_files[];
extern const struct oprof_file oprof_filter_files[];
extern const struct oprof_file oprof_settings_files[];

int oprof_fs_init(void);
void oprof_fs_exit(void);
int oprof_fs_permit(struct file *file);

int oprof_parse_number(const char *text, u64 min, u64 max, u64 *value, struct oprof_why *why);
void oprof_number_show(struct seq_file *m, const struct oprof_node *node);
int oprof_number_store(const struct oprof_node *node, char *text, struct oprof_why *why);

void oprof_owner_set(struct oprof_owner *owner);
void oprof_owner_clear(struct oprof_owner *owner);
void oprof_control_exit(void);
void oprof_stat_show(struct seq_file *m, const struct oprof_node *node);

#endif /* _OPROF_FS_H */
