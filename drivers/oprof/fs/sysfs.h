/* SPDX-License-Identifier: GPL-2.0 */
/* /sys/kernel/oprof, which identifies the driver without a mount. */
#ifndef _OPROF_FS_SYSFS_H
#define _OPROF_FS_SYSFS_H

int oprof_sysfs_init(void);
void oprof_sysfs_exit(void);

#endif /* _OPROF_FS_SYSFS_H */
