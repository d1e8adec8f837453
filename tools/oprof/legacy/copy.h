/* SPDX-License-Identifier: GPL-2.0 */
#ifndef OPROF_LEGACY_COPY_H
#define OPROF_LEGACY_COPY_H

/*
 * Like cp -r, for files and directories alone. It follows no link in @from and replaces
 * nothing. Under sudo the copies are the invoker's. The cause of a failure is in errno.
 */
int copy_tree(const char *from, const char *to);

#endif
