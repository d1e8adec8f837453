/* SPDX-License-Identifier: GPL-2.0 */
/* The root session's insides, for debugging. None of it is an interface. */
#ifndef _OPROF_FS_DEBUGFS_H
#define _OPROF_FS_DEBUGFS_H

void oprof_debugfs_init(void);
void oprof_debugfs_exit(void);

#endif /* _OPROF_FS_DEBUGFS_H */
