/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Labelling new images, and holding their files for the reader to open. None of
 * it waits for a filesystem. All of it needs oprof_store_lock.
 */
#ifndef _OPROF_LABEL_H
#define _OPROF_LABEL_H

#include <linux/types.h>

struct file;

void oprof_label_pending(void);
void oprof_label_release_expired(void);
void oprof_label_release_all(void);
struct file *oprof_label_get_held(u64 cookie);

#endif /* _OPROF_LABEL_H */
