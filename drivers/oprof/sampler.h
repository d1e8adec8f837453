/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A sampler is all that one CPU needs to take samples during a run.
 *
 * An NMI can interrupt anything, so it has a context of its own. All other
 * samples are taken with interrupts off and share the second context. Neither
 * needs a lock or an atomic operation, and no other CPU writes to them.
 *
 * The worker collects a context's batch by swapping in a spare one, from an
 * interrupt on that CPU. That cannot land inside a sample, so afterwards the
 * worker has the old batch to itself.
 */
#ifndef _OPROF_SAMPLER_H
#define _OPROF_SAMPLER_H

#include <linux/irq_work.h>

#include "arch/unwind.h"
#include "mapping.h"
#include "stats.h"
#include "table.h"

#define OPROF_DEFERRED_MAX	8
#define OPROF_WINDOW_SIZE	256

struct oprof_ring;

/*
 * Samples, and the statistics that account for exactly these. The table's limit
 * starts at half its size: reaching that calls the worker, and opens the rest.
 */
struct oprof_batch {
	struct oprof_table table;
	u32 stats[OPROF_NR_STATS];
};

/* A sample in the making. Its user frames, if any, are added last. */
struct oprof_sample {
	union oprof_key key;
	u64 weight;
	u64 frames[OPROF_DEPTH_MAX];
};

/* A sample from NMI whose user frames need a context that can take a lock. */
struct oprof_deferred {
	struct oprof_task_id task;
	unsigned long pc;
	unsigned long sp;
	struct oprof_sample sample;
};

struct oprof_context {
	struct oprof_batch *batch;
	struct oprof_space spaces[OPROF_SPACES];
	struct oprof_sample sample;
	union {
		unsigned long trace[OPROF_TRACE_SIZE];
		u8 window[OPROF_WINDOW_SIZE];
	};
};

struct oprof_sampler {
	struct oprof_context nmi;
	struct oprof_context irq;
	unsigned int cpu;
	struct oprof_ring *ring;

	/* A queue from the NMI to @finish, on the same CPU. */
	unsigned int deferred_head;
	unsigned int deferred_tail;
	struct oprof_deferred deferred[OPROF_DEFERRED_MAX];
	struct irq_work finish;

	struct irq_work call_worker;
	struct oprof_batch *spare;
	struct oprof_batch batches[3];
};

/* These need oprof_store_lock. */
extern struct cpumask oprof_sampler_cpus;

struct oprof_sampler *oprof_sampler_of(unsigned int cpu);
int oprof_sampler_create(unsigned int cpu);
void oprof_samplers_quiesce(void);
void oprof_samplers_destroy(void);
struct oprof_batch *oprof_sampler_collect(struct oprof_sampler *sampler,
					  struct oprof_context *context);
void oprof_batch_clear(struct oprof_batch *batch);
void oprof_samplers_forget_images(void);

#endif /* _OPROF_SAMPLER_H */
