/* SPDX-License-Identifier: GPL-2.0 */
/* oprofilefs. There is one superblock, however often it is mounted. */
#ifndef _OPROF_FS_SUPER_H
#define _OPROF_FS_SUPER_H

int oprof_fs_init(void);
void oprof_fs_exit(void);

#endif /* _OPROF_FS_SUPER_H */
