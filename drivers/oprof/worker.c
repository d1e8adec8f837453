// SPDX-License-Identifier: GPL-2.0
#include <linux/irq_work.h>

#include "label.h"
#include "store.h"
#include "worker.h"

/* This bounds how late a BPF program's address is named, and what a crash loses. */
#define FLUSH_INTERVAL	HZ

static struct workqueue_struct *queue;

static void locked(void (*job)(void))
{
	mutex_lock(&oprof_store_lock);
	job();
	mutex_unlock(&oprof_store_lock);
}

static void flush_now(struct work_struct *work)
{
	locked(oprof_store_flush);
}

static void flush_periodically(struct work_struct *work)
{
	locked(oprof_store_flush);
	oprof_worker_start();
}

static void label_pending(struct work_struct *work)
{
	locked(oprof_label_pending);
}

static void release_expired(struct work_struct *work)
{
	locked(oprof_label_release_expired);
}

static DECLARE_WORK(flush_now_work, flush_now);
static DECLARE_DELAYED_WORK(periodic_work, flush_periodically);
static DECLARE_WORK(label_work, label_pending);
static DECLARE_DELAYED_WORK(release_work, release_expired);

void oprof_worker_start(void)
{
	queue_delayed_work(queue, &periodic_work, FLUSH_INTERVAL);
}

void oprof_worker_stop(void)
{
	cancel_delayed_work_sync(&periodic_work);
}

void oprof_worker_flush(void)
{
	queue_work(queue, &flush_now_work);
}

/* Context: Hard IRQ. */
static void queue_label(struct irq_work *work)
{
	queue_work(queue, &label_work);
}

static struct irq_work label_irq_work = IRQ_WORK_INIT_HARD(queue_label);

void oprof_worker_label(void)
{
	irq_work_queue(&label_irq_work);
}

/* If a release is due already, that one will ask for the next. */
void oprof_worker_release(unsigned long delay)
{
	queue_delayed_work(queue, &release_work, delay);
}

void oprof_worker_queue(struct work_struct *work)
{
	queue_work(queue, work);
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

void oprof_worker_call(void (*func)(void *data), void *data)
{
	struct call call = { .func = func, .data = data };

	if (current_work()) {
		func(data);
		return;
	}
	INIT_WORK_ONSTACK(&call.work, make_call);
	queue_work(queue, &call.work);
	flush_work(&call.work);
	destroy_work_on_stack(&call.work);
}

/* High priority, because it is busiest exactly when the CPUs are. */
int oprof_worker_init(void)
{
	queue = alloc_workqueue("oprof", WQ_UNBOUND | WQ_HIGHPRI, 0);
	return queue ? 0 : -ENOMEM;
}

void oprof_worker_exit(void)
{
	irq_work_sync(&label_irq_work);
	cancel_delayed_work_sync(&release_work);
	destroy_workqueue(queue);
}
