/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A sampler is all that one CPU needs to take the samples of one run.
 *
 * An NMI can interrupt anything, so it has a context of its own. All other
 * samples are taken with interrupts off and share the second context. Neither
 * needs a lock or an atomic operation, and no other CPU writes to them.
 *
 * The worker collects a context's batch by swapping in a spare one, from an
 * interrupt on that CPU. That cannot land inside a sample, so afterwards the
 * worker has the old batch to itself.
 */
#ifndef _OPROF_SAMPLE_SAMPLER_H
#define _OPROF_SAMPLE_SAMPLER_H

#include <linux/irq_work.h>

#include "base/stats.h"
#include "base/work.h"
#include "sample/filter.h"
#include "sample/image.h"
#include "sample/mapping.h"
#include "sample/table.h"
#include "sample/unwind/arch.h"

#define OPROF_DEFERRED_MAX	8

struct oprof_python_batch;
struct oprof_snapshots;

/* The settings that samplers go by. Documentation/oprof/oprofilefs.rst has their meanings. */
struct oprof_sampling {
	u32 backtrace_depth;
	u32 unwind_depth;
	u32 user_stack_size;
	u32 cpu_buffer_size;
	u8 separate;	/* OPROF_SAMPLE_THREAD, OPROF_SAMPLE_CPU */
	bool by_cgroup;	/* never with OPROF_SAMPLE_CPU, whose place in the key it takes */
	struct oprof_filter filter;
};

static inline bool oprof_takes_snapshots(const struct oprof_sampling *sampling)
{
	return sampling->backtrace_depth && sampling->user_stack_size;
}

/*
 * Samples, and the statistics that account for exactly these. The table's limit
 * starts at half its size: reaching that calls the worker, and opens the rest.
 * The filter's verdicts are here so that each flush expires them.
 */
struct oprof_batch {
	struct oprof_table table;
	u32 stats[OPROF_NR_STATS];
	struct oprof_verdicts verdicts;
	u64 serial;	/* another each time that it is cleared */
	struct oprof_python_batch *python;	/* NULL until there is a table for Python */
};

/* A sample in the making. Its user frames, if any, are added last. */
struct oprof_sample {
	union oprof_key key;
	u64 weight;
	u64 frames[OPROF_UNWIND_DEPTH_MAX * (1 + IS_ENABLED(CONFIG_OPROF_PYTHON))];
};

/* The stack pointer in a user frame of such a sample. So near, it costs the walker one store. */
static __always_inline u64 *oprof_frame_sp(u64 *frame)
{
	return frame + OPROF_UNWIND_DEPTH_MAX;
}

/* A sample from NMI whose user frames need a context that can take a lock. */
struct oprof_deferred {
	struct oprof_task_id task;
	unsigned long pc;
	unsigned long sp;
	union oprof_key key;
	u64 weight;
	u64 frames[OPROF_DEPTH_MAX];
};

/* The current task, as the walker sees it. */
struct oprof_task {
	struct oprof_lookup *lookup;
	struct pt_regs *regs;
	bool by_tables;
	bool can_snapshot;
	struct oprof_stack_reader reader;
};

struct oprof_context {
	struct oprof_batch *batch;
	struct oprof_space spaces[OPROF_SPACES];
	struct oprof_steps *steps;	/* NULL unless it takes stacks */
	union {
		unsigned long trace[OPROF_TRACE_SIZE];
		struct {
			struct oprof_task task;
			struct oprof_walk walk;
		};
	};
	struct oprof_sample sample;
};

struct oprof_sampler {
	unsigned int cpu;
	struct oprof_sampling sampling;
	struct oprof_images *images;
	struct oprof_snapshots *snapshots;	/* NULL unless it takes them */
	struct oprof_bell *flush;

	struct oprof_context nmi;
	struct oprof_context irq;

	/* A queue from the NMI to @finish, on the same CPU. */
	unsigned int deferred_head;
	unsigned int deferred_tail;
	struct oprof_deferred deferred[OPROF_DEFERRED_MAX];
	struct irq_work finish;

	struct oprof_batch *spare;
	struct oprof_batch batches[3];
};

static inline bool oprof_sampler_has_tables(const struct oprof_sampler *sampler)
{
	return IS_ENABLED(CONFIG_OPROF_UNWIND_TABLES) && sampler->sampling.unwind_depth &&
	       READ_ONCE(sampler->images->have_tables);
}

/* Call the worker, and open the rest of the table. Return false if that was open already. */
static inline bool oprof_batch_make_room(struct oprof_sampler *sampler, struct oprof_batch *batch)
{
	if (batch->table.limit == batch->table.size)
		return false;
	batch->table.limit = batch->table.size;
	oprof_bell_ring(sampler->flush);
	return true;
}

/* These need the store's lock. */
struct oprof_sampler *oprof_sampler_create(unsigned int cpu, const struct oprof_sampling *sampling,
					   struct oprof_images *images, struct oprof_bell *flush);
int oprof_sampler_expect_python(struct oprof_sampler *sampler);
void oprof_sampler_quiesce(struct oprof_sampler *sampler);
void oprof_sampler_destroy(struct oprof_sampler *sampler);
size_t oprof_sampler_memory(const struct oprof_sampler *sampler);
struct oprof_batch *oprof_sampler_collect(struct oprof_sampler *sampler,
					  struct oprof_context *context);
void oprof_sampler_forget_images(struct oprof_sampler *sampler);
void oprof_batch_clear(struct oprof_batch *batch);

#endif /* _OPROF_SAMPLE_SAMPLER_H */
