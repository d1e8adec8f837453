/* SPDX-License-Identifier: GPL-2.0 */
/* instances/: making and removing sessions, by mkdir and rmdir or by holding "new" open. */
#ifndef _OPROF_FS_INSTANCES_H
#define _OPROF_FS_INSTANCES_H

#include <linux/dcache.h>

/* Make the directory, with the sessions that have outlived an earlier mount. */
int oprof_make_instances(struct dentry *root);

#endif /* _OPROF_FS_INSTANCES_H */
