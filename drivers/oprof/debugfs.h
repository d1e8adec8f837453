/* SPDX-License-Identifier: GPL-2.0 */
/* The driver's insides, for debugging. None of it is an interface. */
#ifndef _OPROF_DEBUGFS_H
#define _OPROF_DEBUGFS_H

void oprof_debugfs_init(void);
void oprof_debugfs_exit(void);

#endif /* _OPROF_DEBUGFS_H */
