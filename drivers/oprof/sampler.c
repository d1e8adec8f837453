// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>
#include <linux/percpu.h>
#include <linux/slab.h>
#include <linux/smp.h>

#include "sample.h"
#include "sampler.h"
#include "settings.h"
#include "snapshot.h"
#include "store.h"
#include "worker.h"

static DEFINE_PER_CPU(struct oprof_sampler *, samplers);
struct cpumask oprof_sampler_cpus;

struct oprof_sampler *oprof_sampler_of(unsigned int cpu)
{
	return per_cpu(samplers, cpu);
}

/* Context: Hard IRQ. */
static void call_worker(struct irq_work *work)
{
	oprof_worker_flush();
}

/* Context: Hard IRQ. */
static void finish(struct irq_work *work)
{
	oprof_sample_finish_deferred(container_of(work, struct oprof_sampler, finish));
}

void oprof_batch_clear(struct oprof_batch *batch)
{
	oprof_table_clear(&batch->table);
	batch->table.limit = batch->table.size / 2;
	memset(batch->stats, 0, sizeof(batch->stats));
}

static void forget_images(struct oprof_sampler *sampler)
{
	unsigned int i;

	for (i = 0; i < OPROF_SPACES; i++) {
		oprof_space_invalidate(&sampler->nmi.spaces[i]);
		oprof_space_invalidate(&sampler->irq.spaces[i]);
	}
	if (sampler->ring)
		oprof_ring_forget_images(sampler->ring);
}

static void destroy(struct oprof_sampler *sampler)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(sampler->batches); i++)
		oprof_table_destroy(&sampler->batches[i].table);
	kvfree(sampler);
}

int oprof_sampler_create(unsigned int cpu)
{
	/* One batch fills while the worker has the other, so each is half. */
	size_t size = max(oprof_settings.cpu_buffer_size / 2 * OPROF_ROW_SIZE(1),
			  OPROF_TABLE_START + 4 * OPROF_ROW_SIZE(oprof_settings_depth()));
	int node = cpu_to_node(cpu);
	struct oprof_sampler *sampler;
	unsigned int i;

	lockdep_assert_held(&oprof_store_lock);
	if (oprof_sampler_of(cpu))
		return 0;

	sampler = kvzalloc_node(sizeof(*sampler), GFP_KERNEL, node);
	if (!sampler)
		return -ENOMEM;
	for (i = 0; i < ARRAY_SIZE(sampler->batches); i++) {
		if (oprof_table_init(&sampler->batches[i].table, size, node))
			goto no_memory;
		oprof_batch_clear(&sampler->batches[i]);
	}
	if (oprof_settings_snapshots()) {
		sampler->ring = oprof_ring_create(cpu);
		if (!sampler->ring)
			goto no_memory;
	}

	sampler->cpu = cpu;
	sampler->nmi.batch = &sampler->batches[0];
	sampler->irq.batch = &sampler->batches[1];
	sampler->spare = &sampler->batches[2];
	sampler->finish = IRQ_WORK_INIT_HARD(finish);
	sampler->call_worker = IRQ_WORK_INIT_HARD(call_worker);
	forget_images(sampler);
	per_cpu(samplers, cpu) = sampler;
	cpumask_set_cpu(cpu, &oprof_sampler_cpus);
	return 0;

no_memory:
	destroy(sampler);
	return -ENOMEM;
}

/* With the sources gone, wait for the last samples to be finished. */
void oprof_samplers_quiesce(void)
{
	unsigned int cpu;

	for_each_cpu(cpu, &oprof_sampler_cpus) {
		irq_work_sync(&oprof_sampler_of(cpu)->finish);
		irq_work_sync(&oprof_sampler_of(cpu)->call_worker);
	}
}

void oprof_samplers_destroy(void)
{
	unsigned int cpu;

	for_each_cpu(cpu, &oprof_sampler_cpus) {
		destroy(oprof_sampler_of(cpu));
		per_cpu(samplers, cpu) = NULL;
	}
	cpumask_clear(&oprof_sampler_cpus);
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
	if (!READ_ONCE(context->batch->stats[OPROF_STAT_RECEIVED]))
		return NULL;

	between_samples(sampler, exchange_batch, &exchange);
	sampler->spare = exchange.batch;
	return exchange.batch;
}

/* Context: Hard IRQ. */
static void forget_images_here(void *sampler)
{
	forget_images(sampler);
}

/* After this, no CPU adds another sample to an image that was retired before. */
void oprof_samplers_forget_images(void)
{
	unsigned int cpu;

	for_each_cpu(cpu, &oprof_sampler_cpus)
		between_samples(oprof_sampler_of(cpu), forget_images_here, oprof_sampler_of(cpu));
}
