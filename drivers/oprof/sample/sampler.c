// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>
#include <linux/slab.h>
#include <linux/smp.h>

#include "sample/python/batch.h"
#include "sample/sample.h"
#include "sample/sampler.h"
#include "sample/snapshot.h"

static atomic64_t last_serial;

/* Context: Hard IRQ. */
static void finish(struct irq_work *work)
{
	oprof_sample_finish_deferred(container_of(work, struct oprof_sampler, finish));
}

void oprof_batch_clear(struct oprof_batch *batch)
{
	oprof_table_clear(&batch->table);
	batch->table.limit = batch->table.size / 2;
	batch->serial = atomic64_inc_return(&last_serial);
	memset(batch->stats, 0, sizeof(batch->stats));
	memset(&batch->verdicts, 0, sizeof(batch->verdicts));
	if (batch->python)
		oprof_python_batch_clear(batch->python);
}

/* Safe against an NMI that is using them, as it leaves each rule whole. */
static void forget_steps(struct oprof_steps *steps)
{
	unsigned int i;

	for (i = 0; steps && i < ARRAY_SIZE(steps->by_hash); i++)
		WRITE_ONCE(steps->by_hash[i].frame, 0);
}

/* Context: Hard IRQ, or no sample can be under way. */
static void forget_images(void *info)
{
	struct oprof_sampler *sampler = info;
	unsigned int i;

	for (i = 0; i < OPROF_SPACES; i++) {
		oprof_space_invalidate(&sampler->nmi.spaces[i]);
		oprof_space_invalidate(&sampler->irq.spaces[i]);
	}
	forget_steps(sampler->nmi.steps);
	forget_steps(sampler->irq.steps);
	if (sampler->snapshots)
		oprof_space_invalidate(&sampler->snapshots->described);
}

static size_t table_size(const struct oprof_sampling *sampling)
{
	size_t least = 4 * OPROF_ROW_SIZE(max(sampling->backtrace_depth, 1U));

	if (sampling->backtrace_depth)
		least = max(least, OPROF_ROW_SIZE(sampling->unwind_depth));
	/* One batch fills while the worker has the other, so each is half. */
	return max(sampling->cpu_buffer_size / 2 * OPROF_ROW_SIZE(1), OPROF_TABLE_START + least);
}

static void *allocate(size_t size, int node)
{
	return kvzalloc_node(size, GFP_KERNEL_ACCOUNT, node);
}

/* It takes no snapshots until the caller gives it a place for them. */
struct oprof_sampler *oprof_sampler_create(unsigned int cpu, const struct oprof_sampling *sampling,
					   struct oprof_images *images, struct oprof_bell *flush)
{
	int node = cpu_to_node(cpu);
	struct oprof_sampler *sampler;
	unsigned int i;

	sampler = allocate(sizeof(*sampler), node);
	if (!sampler)
		return NULL;
	for (i = 0; i < ARRAY_SIZE(sampler->batches); i++) {
		if (oprof_table_init(&sampler->batches[i].table, table_size(sampling), node))
			goto fail;
		oprof_batch_clear(&sampler->batches[i]);
	}
	if (sampling->backtrace_depth) {
		sampler->nmi.steps = allocate(sizeof(*sampler->nmi.steps), node);
		sampler->irq.steps = allocate(sizeof(*sampler->irq.steps), node);
		if (!sampler->nmi.steps || !sampler->irq.steps)
			goto fail;
	}

	sampler->cpu = cpu;
	sampler->sampling = *sampling;
	sampler->images = images;
	sampler->flush = flush;
	sampler->nmi.batch = &sampler->batches[0];
	sampler->irq.batch = &sampler->batches[1];
	sampler->spare = &sampler->batches[2];
	sampler->finish = IRQ_WORK_INIT_HARD(finish);
	forget_images(sampler);
	return sampler;

fail:
	oprof_sampler_destroy(sampler);
	return NULL;
}

/* Give each batch room for the names of Python functions. */
int oprof_sampler_expect_python(struct oprof_sampler *sampler)
{
	struct oprof_python_batch *python;
	unsigned int i;

	for (i = 0; sampler->sampling.backtrace_depth && i < ARRAY_SIZE(sampler->batches); i++) {
		if (sampler->batches[i].python)
			continue;
		python = allocate(sizeof(*python), cpu_to_node(sampler->cpu));
		if (!python)
			return -ENOMEM;
		/* Pairs with the dependent loads through it in oprof_python_add_frames(). */
		smp_store_release(&sampler->batches[i].python, python);
	}
	return 0;
}

/* With its sources gone, wait for the last samples to be finished. */
void oprof_sampler_quiesce(struct oprof_sampler *sampler)
{
	irq_work_sync(&sampler->finish);
}

void oprof_sampler_destroy(struct oprof_sampler *sampler)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(sampler->batches); i++) {
		oprof_table_destroy(&sampler->batches[i].table);
		kvfree(sampler->batches[i].python);
	}
	kvfree(sampler->nmi.steps);
	kvfree(sampler->irq.steps);
	kvfree(sampler);
}

size_t oprof_sampler_memory(const struct oprof_sampler *sampler)
{
	size_t batch = oprof_table_memory(&sampler->spare->table) +
		       (sampler->spare->python ? sizeof(struct oprof_python_batch) : 0);

	return sizeof(*sampler) + (sampler->nmi.steps ? 2 * sizeof(struct oprof_steps) : 0) +
	       ARRAY_SIZE(sampler->batches) * batch;
}

/* Run @func where no sample of @sampler's can be under way. */
static void between_samples(struct oprof_sampler *sampler, smp_call_func_t func, void *info)
{
	cpus_read_lock();
	if (cpu_online(sampler->cpu))
		smp_call_function_single(sampler->cpu, func, info, true);
	else
		func(info);
	cpus_read_unlock();
}

struct exchange {
	struct oprof_context *context;
	struct oprof_batch *batch;
};

/* Context: Hard IRQ. */
static void exchange_batch(void *info)
{
	struct exchange *exchange = info;
	struct oprof_batch *old = exchange->context->batch;

	WRITE_ONCE(exchange->context->batch, exchange->batch);
	exchange->batch = old;
}

/*
 * Take the batch of one of @sampler's contexts, or return NULL if it is empty.
 * The caller clears it before the next call, which hands it back to the CPU.
 */
struct oprof_batch *oprof_sampler_collect(struct oprof_sampler *sampler,
					  struct oprof_context *context)
{
	struct exchange exchange = { context, sampler->spare };

	/* Leave a CPU with nothing to report asleep. */
	if (!READ_ONCE(context->batch->stats[OPROF_STAT_RECEIVED]) &&
	    READ_ONCE(context->batch->table.used) == OPROF_TABLE_START &&
	    !READ_ONCE(context->batch->verdicts.any))
		return NULL;

	between_samples(sampler, exchange_batch, &exchange);
	sampler->spare = exchange.batch;
	return exchange.batch;
}

/* After this, it uses no image that was hidden before, and no table that was unset. */
void oprof_sampler_forget_images(struct oprof_sampler *sampler)
{
	between_samples(sampler, forget_images, sampler);
}
