// SPDX-License-Identifier: GPL-2.0
#include <linux/cache.h>

#include "base/work.h"

struct workqueue_struct *oprof_queue __ro_after_init;

/* High priority, because it is busiest exactly when the CPUs are. */
int __init oprof_work_init(void)
{
	oprof_queue = alloc_workqueue("oprof", WQ_UNBOUND | WQ_HIGHPRI, 0);
	return oprof_queue ? 0 : -ENOMEM;
}

void oprof_work_exit(void)
{
	destroy_workqueue(oprof_queue);
}

/* Context: Hard IRQ. */
static void relay(struct irq_work *irq_work)
{
	queue_work(oprof_queue, &container_of(irq_work, struct oprof_bell, irq_work)->work);
}

void oprof_bell_init(struct oprof_bell *bell, work_func_t func)
{
	bell->irq_work = IRQ_WORK_INIT_HARD(relay);
	INIT_WORK(&bell->work, func);
}

void oprof_bell_cancel(struct oprof_bell *bell)
{
	irq_work_sync(&bell->irq_work);
	cancel_work_sync(&bell->work);
}

struct call {
	struct work_struct work;
	void (*func)(void *data);
	void *data;
};

static void make_call(struct work_struct *work)
{
	struct call *call = container_of(work, struct call, work);

	call->func(call->data);
}

void oprof_work_call(void (*func)(void *data), void *data)
{
	struct call call = { .func = func, .data = data };

	if (current_work()) {
		func(data);
		return;
	}
	INIT_WORK_ONSTACK(&call.work, make_call);
	/* Our own queue may be full of work that waits for the caller's lock. */
	queue_work(system_highpri_wq, &call.work);
	flush_work(&call.work);
	destroy_work_on_stack(&call.work);
}
