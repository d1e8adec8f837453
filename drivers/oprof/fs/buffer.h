/* SPDX-License-Identifier: GPL-2.0 */
/* The "buffer" file. Documentation/oprof/buffer.rst says how it behaves. */
#ifndef _OPROF_FS_BUFFER_H
#define _OPROF_FS_BUFFER_H

#include <linux/fs.h>

extern const struct file_operations oprof_buffer_fops;

#endif /* _OPROF_FS_BUFFER_H */
