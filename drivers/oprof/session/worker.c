// SPDX-License-Identifier: GPL-2.0
#include "session/worker.h"
#include "store/inspect.h"
#include "store/store.h"

/*
 * This bounds how late a BPF program's address is named, how long a filter's
 * verdict lasts, and what a crash loses.
 */
#define FLUSH_INTERVAL	HZ

static void locked(struct oprof_worker *worker, void (*job)(struct oprof_store *store))
{
	mutex_lock(&worker->store->lock);
	job(worker->store);
	mutex_unlock(&worker->store->lock);
}

static void flush_now(struct work_struct *work)
{
	locked(container_of(work, struct oprof_worker, flush.work), oprof_store_flush);
}

static void flush_periodically(struct work_struct *work)
{
	struct oprof_worker *worker = container_of(work, struct oprof_worker, periodic.work);

	locked(worker, oprof_store_flush);
	oprof_worker_start(worker);
}

static void inspect_images(struct work_struct *work)
{
	locked(container_of(work, struct oprof_worker, new_image.work), oprof_inspect_pending);
}

void oprof_worker_init(struct oprof_worker *worker, struct oprof_store *store)
{
	worker->store = store;
	oprof_bell_init(&worker->flush, flush_now);
	oprof_bell_init(&worker->new_image, inspect_images);
	INIT_DELAYED_WORK(&worker->periodic, flush_periodically);
}

void oprof_worker_start(struct oprof_worker *worker)
{
	queue_delayed_work(oprof_queue, &worker->periodic, FLUSH_INTERVAL);
}

void oprof_worker_stop(struct oprof_worker *worker)
{
	cancel_delayed_work_sync(&worker->periodic);
	oprof_bell_cancel(&worker->flush);
	oprof_bell_cancel(&worker->new_image);
}
