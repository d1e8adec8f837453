/* SPDX-License-Identifier: GPL-2.0 */
/* When the work that samplers leave behind gets done. */
#ifndef _OPROF_WORKER_H
#define _OPROF_WORKER_H

#include <linux/workqueue.h>

int oprof_worker_init(void);
void oprof_worker_exit(void);

/* Flush every second. Stopping waits for the worker, so not under oprof_store_lock. */
void oprof_worker_start(void);
void oprof_worker_stop(void);

/* Have a worker thread call @func, which takes none of our locks, and wait for it. */
void oprof_worker_call(void (*func)(void *data), void *data);

/* Context: Any. */
void oprof_worker_label(void);

/* Context: Any but NMI or under a scheduler lock. */
void oprof_worker_flush(void);
void oprof_worker_release(unsigned long delay);
void oprof_worker_queue(struct work_struct *work);

#endif /* _OPROF_WORKER_H */
