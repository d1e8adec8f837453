/* SPDX-License-Identifier: GPL-2.0 */
/* What a member sees of instances/. */
#ifndef _OPROF_FS_MEMBERS_H
#define _OPROF_FS_MEMBERS_H

#include "fs/file.h"

extern const struct file_operations oprof_members_directory_fops;

/* Note why the current member was refused something outside their sessions. */
void oprof_members_log(const char *path, const struct oprof_why *why);
void oprof_members_log_show(struct seq_file *m, const struct oprof_node *node);

#endif /* _OPROF_FS_MEMBERS_H */
