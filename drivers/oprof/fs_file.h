/* SPDX-License-Identifier: GPL-2.0 */
/* Reading and writing the files that have a show() or a store(). */
#ifndef _OPROF_FS_FILE_H
#define _OPROF_FS_FILE_H

#include <linux/fs.h>

/* The inode's i_private is the struct oprof_file; the dentry's d_fsdata, the index. */
extern const struct file_operations oprof_file_fops;

#endif /* _OPROF_FS_FILE_H */
