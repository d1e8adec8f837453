/* SPDX-License-Identifier: GPL-2.0 */
/* Making the directories and files of oprofilefs. */
#ifndef _OPROF_FS_TREE_H
#define _OPROF_FS_TREE_H

#include "base/compat.h"
#include "fs/file.h"

void oprof_tree_init(void);

int oprof_permission(struct oprof_idmap *idmap, struct inode *inode, int mask);
struct inode *oprof_make_inode(struct super_block *sb, umode_t mode);
void oprof_evict_inode(struct inode *inode);

/*
 * @dentry is negative, and its parent locked or not yet visible. The inode gets a
 * copy of @node, if there is one. Return the inode, or NULL.
 */
struct inode *oprof_instantiate(struct dentry *dentry, umode_t mode,
				const struct oprof_node *node);

/* Return the new entry, which the tree keeps, or NULL; also for a NULL @parent. */
struct dentry *oprof_make_directory(struct dentry *parent, const char *name,
				    const struct oprof_node *node);
bool oprof_make_files(struct dentry *directory, const struct oprof_file *files,
		      struct oprof_session *session, unsigned int index);

/* Give @directory the files of @session. On failure, those that were made stay. */
int oprof_fill_directory(struct dentry *directory, struct oprof_session *session);

#endif /* _OPROF_FS_TREE_H */
