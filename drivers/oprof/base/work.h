/* SPDX-License-Identifier: GPL-2.0 */
/* The workqueue that all sessions share, and a way to it from any context. */
#ifndef _OPROF_BASE_WORK_H
#define _OPROF_BASE_WORK_H

#include <linux/irq_work.h>
#include <linux/workqueue.h>

/* Work that can be asked for in NMI, or under a scheduler lock. */
struct oprof_bell {
	struct irq_work irq_work;
	struct work_struct work;
};

extern struct workqueue_struct *oprof_queue;

int oprof_work_init(void);
void oprof_work_exit(void);

void oprof_bell_init(struct oprof_bell *bell, work_func_t func);
void oprof_bell_cancel(struct oprof_bell *bell);

/* Context: Any, NMI included. */
static inline void oprof_bell_ring(struct oprof_bell *bell)
{
	irq_work_queue(&bell->irq_work);
}

/* Have a kernel thread call @func, which takes none of our locks, and wait for it. */
void oprof_work_call(void (*func)(void *data), void *data);

#endif /* _OPROF_BASE_WORK_H */
