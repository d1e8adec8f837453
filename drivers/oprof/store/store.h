/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A session's store is the table that every CPU's samples are merged into, with
 * their frames named. The text files look at it; the reader takes rows from its
 * start. Its table and names are allocated for the first run, and freed by a reset
 * between runs.
 *
 * The lock guards all of it, and what it points to. It is never held across an
 * access to user memory or a filesystem. A function needs it unless it says not.
 */
#ifndef _OPROF_STORE_STORE_H
#define _OPROF_STORE_STORE_H

#include <linux/mutex.h>
#include <linux/notifier.h>
#include <linux/poll.h>

#include "base/quota.h"
#include "base/stats.h"
#include "sample/table.h"
#include "store/epoch.h"
#include "store/event.h"
#include "store/names.h"

/**
 * struct oprof_feed - what the store has of one CPU
 * @stats: the totals since the last reset
 * @sampler: during a run
 * @backlog: snapshots, until they have been read
 */
struct oprof_feed {
	u64 stats[OPROF_NR_STATS];
	struct oprof_sampler *sampler;
	struct oprof_backlog *backlog;
};

/**
 * struct oprof_store - what a session has sampled
 * @lock: see above
 * @quota: a member's, for tables and copies of the rows; else NULL. It never changes.
 * @memcg: likewise, whom to charge for what a kernel thread allocates
 * @table: the rows
 * @unread: the rows before this offset have been taken by the reader
 * @wake_level: wake the reader when this much is used
 * @epochs: which of the unread rows were sampled when
 * @waits: during a run that takes time off the CPU
 * @names: what the rows' frames refer to; NULL when there is no table
 * @events: what their keys refer to
 * @unwind_tables: each a &struct oprof_loaded_table
 * @unwind_memory: the bytes in them
 * @new_transients: how many transient ones have come since the last sweep
 * @new_transient_memory: the bytes in those
 * @has_python: one of them is for CPython
 * @feeds: by CPU
 * @sampling: the CPUs that have a sampler
 * @backlogged: those that have a backlog
 * @reading_cpu: whose snapshot the reader took last
 * @has_reader: "buffer" is open
 * @woken: the reader has a reason to look
 * @end_of_run: the reader has yet to be told of it
 * @waiting: the reader
 * @held: the labels of the files that the reader can still open, oldest first
 * @release: lets go of those in time
 * @module_notifier: registered during a run
 */
struct oprof_store {
	struct mutex lock;	/* see above */
	struct oprof_quota *quota;
	struct mem_cgroup *memcg;
	struct oprof_table table;
	u32 unread;
	u32 wake_level;
	struct oprof_epochs epochs;
	struct oprof_waits *waits;
	struct oprof_names *names;
	struct oprof_events events;
	struct list_head unwind_tables;
	size_t unwind_memory;
	unsigned int new_transients;
	size_t new_transient_memory;
	bool has_python;

	struct oprof_feed *feeds;
	struct cpumask sampling;
	struct cpumask backlogged;
	unsigned int reading_cpu;

	bool has_reader;
	bool woken;
	bool end_of_run;
	wait_queue_head_t waiting;
	struct list_head held;
	struct delayed_work release;

	struct notifier_block module_notifier;
};

/* These four are called without the lock. @store starts out zeroed. */
int oprof_store_init(struct oprof_store *store);
void oprof_store_destroy(struct oprof_store *store);
void oprof_store_watch_modules(struct oprof_store *store);
void oprof_store_unwatch_modules(struct oprof_store *store);

int oprof_store_prepare(struct oprof_store *store, size_t limit, size_t watershed,
			struct oprof_bell *new_image);
void oprof_store_flush(struct oprof_store *store);
void oprof_store_catch_up(struct oprof_store *store);
u64 oprof_store_reset(struct oprof_store *store, bool running);
u64 oprof_store_stat(const struct oprof_store *store, enum oprof_stat stat);
size_t oprof_store_memory(const struct oprof_store *store);

static inline void oprof_store_wake_reader(struct oprof_store *store)
{
	WRITE_ONCE(store->woken, true);
	wake_up_interruptible_poll(&store->waiting, EPOLLIN | EPOLLRDNORM);
}

#endif /* _OPROF_STORE_STORE_H */
