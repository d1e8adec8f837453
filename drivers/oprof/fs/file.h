/* SPDX-License-Identifier: GPL-2.0 */
/* The files of a session, each described by a struct oprof_file. */
#ifndef _OPROF_FS_FILE_H
#define _OPROF_FS_FILE_H

#include <linux/fs.h>
#include <linux/seq_file.h>

#include "session/session.h"

struct oprof_view_type;

/* The index of a file that belongs to no counter or CPU. */
#define OPROF_NO_INDEX	UINT_MAX

/**
 * struct oprof_node - what an inode stands for; its i_private
 * @session: whose it is; the node has a reference
 * @file: its kind, or NULL for the session's directory
 * @index: the counter or CPU that it is for
 * @stat: for a file of stats/, which
 */
struct oprof_node {
	struct oprof_session *session;
	const struct oprof_file *file;
	unsigned int index;
	enum oprof_stat stat;
};

/**
 * struct oprof_file - a kind of file; arrays of them end with an empty one
 * @name: its name
 * @show: print it, under the session's lock
 * @store: take a write, trimmed and not empty, under the session's lock. On
 *	failure, change nothing and say why.
 * @fops: for a file that does its own reading, and any writing, instead
 * @command: it can be written during a run, unlike a setting
 * @any_text: an empty line will do
 * @public: reading it takes no privilege
 * @for_members: any member can open it, though it is not theirs
 * @view: for a text file, what it makes of the store
 * @initial: for a number, its place in &oprof_initial_settings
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
	bool for_members;

	union {
		const struct oprof_view_type *view;
		struct {
			const void *initial;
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
	.initial = &(variable),						\
	.size = sizeof(variable),					\
	.stride = step,							\
	.min = least,							\
	.max = greatest,						\
}

extern const struct oprof_file oprof_control_files[];
extern const struct oprof_file oprof_counter_files[];
extern const struct oprof_file oprof_filter_files[];
extern const struct oprof_file oprof_settings_files[];
extern const struct oprof_file oprof_stat_file;

/* For the files that have a show() or a store(). */
extern const struct file_operations oprof_file_fops;

static inline bool oprof_file_is_writable(const struct oprof_file *file)
{
	return file->store || (file->fops && file->fops->write);
}

static inline const struct oprof_node *oprof_node_of(const struct file *file)
{
	return file_inode(file)->i_private;
}

/* Every open() of a session's file starts with the one, and every release ends with the other. */
int oprof_file_enter(struct file *file);
void oprof_file_leave(struct file *file);

/* The descriptor may have been passed on since it was opened. Return 0 or -EPERM. */
int oprof_file_check_reader(struct file *file);
/* seq_read(), after that check. */
ssize_t oprof_file_read(struct file *file, char __user *to, size_t count, loff_t *ppos);

/* Log @why, if it says anything, under @dentry's name in @session. Return @err. */
int oprof_refuse(struct oprof_session *session, const struct dentry *dentry, int err,
		 struct oprof_why *why);

int oprof_parse_number(const char *text, u64 min, u64 max, u64 *value, struct oprof_why *why);
void oprof_number_show(struct seq_file *m, const struct oprof_node *node);
int oprof_number_store(const struct oprof_node *node, char *text, struct oprof_why *why);

#endif /* _OPROF_FS_FILE_H */
