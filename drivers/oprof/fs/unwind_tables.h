/* SPDX-License-Identifier: GPL-2.0 */
/* The file that loads, lists and drops unwind tables. */
#ifndef _OPROF_FS_UNWIND_TABLES_H
#define _OPROF_FS_UNWIND_TABLES_H

#include <linux/fs.h>

extern const struct file_operations oprof_unwind_tables_fops;

#endif /* _OPROF_FS_UNWIND_TABLES_H */
