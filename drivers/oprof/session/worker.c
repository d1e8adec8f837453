// SPDX-License-Identifier: GPL-2.0
#include "session/worker.h"
#include "store/inspect.h"
#include "store/store.h"

/*
 * This bounds how late a BPF program's address is named, how long a filter's
 * verdict lasts, and what a crash loses.
 */
#define FLUSH_INTERVAL	HZ
#define EPOCH_MIN_MS	10U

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

static void queue_periodic(struct oprof_worker *worker)
{
	long delay = FLUSH_INTERVAL;

	if (worker->interval)
		delay = clamp_t(long, worker->epoch_due - jiffies, 1, delay);
	queue_delayed_work(oprof_queue, &worker->periodic, delay);
}

static void flush_periodically(struct work_struct *work)
{
	struct oprof_worker *worker = container_of(work, struct oprof_worker, periodic.work);
	struct oprof_store *store = worker->store;
	u64 now;

	mutex_lock(&store->lock);
	now = ktime_get_ns();
	oprof_store_catch_up(store);
	if (worker->interval && time_after_eq(jiffies, worker->epoch_due)) {
		oprof_epoch_end(store, now);
		worker->epoch_due += roundup(jiffies - worker->epoch_due + 1, worker->interval);
	}
	mutex_unlock(&store->lock);
	queue_periodic(worker);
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

void oprof_worker_start(struct oprof_worker *worker, unsigned int interval_ms)
{
	worker->interval = interval_ms ? msecs_to_jiffies(max(interval_ms, EPOCH_MIN_MS)) : 0;
	worker->epoch_due = jiffies + worker->interval;
	queue_periodic(worker);
}

void oprof_worker_stop(struct oprof_worker *worker)
{
	cancel_delayed_work_sync(&worker->periodic);
	oprof_bell_cancel(&worker->flush);
	oprof_bell_cancel(&worker->new_image);
}
