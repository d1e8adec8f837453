/* SPDX-License-Identifier: GPL-2.0 */
/* The "buffer" file. Documentation/oprof/buffer.rst says how it behaves. */
#ifndef _OPROF_BUFFER_H
#define _OPROF_BUFFER_H

#include <linux/fs.h>

#include "fs.h"

extern const struct file_operations oprof_buffer_fops;

/* Either oprof_run_lock or oprof_store_lock will do for these. */
bool oprof_buffer_has_reader(void);
const struct oprof_owner *oprof_buffer_owner(void);

/* These need oprof_store_lock. */
void oprof_buffer_wake(void);
void oprof_buffer_run_started(void);
void oprof_buffer_run_stopped(void);
void oprof_buffer_forget_run(void);

#endif /* _OPROF_BUFFER_H */
