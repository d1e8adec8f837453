// SPDX-License-Identifier: GPL-2.0
#include "store/backlog.h"
#include "store/feed.h"

/* Return @cpu's sampler, which is made if need be, or NULL. */
struct oprof_sampler *oprof_feed_start(struct oprof_store *store, unsigned int cpu,
				       const struct oprof_sampling *sampling,
				       struct oprof_bell *flush)
{
	struct oprof_sampler *sampler = store->feeds[cpu].sampler;

	lockdep_assert_held(&store->lock);
	if (sampler)
		return sampler;

	sampler = oprof_sampler_create(cpu, sampling, &store->names->labels.images, flush);
	if (!sampler)
		return NULL;
	if (store->has_python && oprof_sampler_expect_python(sampler))
		goto fail;
	if (oprof_takes_snapshots(sampling)) {
		sampler->snapshots = oprof_backlog_create(store, cpu, sampling->user_stack_size);
		if (!sampler->snapshots)
			goto fail;
	}
	store->feeds[cpu].sampler = sampler;
	cpumask_set_cpu(cpu, &store->sampling);
	return sampler;

fail:
	oprof_sampler_destroy(sampler);
	return NULL;
}

int oprof_feeds_expect_python(struct oprof_store *store)
{
	unsigned int cpu;

	for_each_cpu(cpu, &store->sampling)
		if (oprof_sampler_expect_python(store->feeds[cpu].sampler))
			return -ENOMEM;
	return 0;
}

/* With the sources gone, wait for the last samples to be finished. */
void oprof_feeds_quiesce(struct oprof_store *store)
{
	unsigned int cpu;

	for_each_cpu(cpu, &store->sampling)
		oprof_sampler_quiesce(store->feeds[cpu].sampler);
}

/* The samplers are quiet, and have been flushed. */
void oprof_feeds_stop(struct oprof_store *store)
{
	unsigned int cpu;

	for_each_cpu(cpu, &store->sampling) {
		oprof_sampler_destroy(store->feeds[cpu].sampler);
		store->feeds[cpu].sampler = NULL;
	}
	cpumask_clear(&store->sampling);
}

/* After this, no CPU uses an image that was hidden before, or a table that was unset. */
void oprof_feeds_forget_images(struct oprof_store *store)
{
	unsigned int cpu;

	for_each_cpu(cpu, &store->sampling)
		oprof_sampler_forget_images(store->feeds[cpu].sampler);
}

size_t oprof_feeds_memory(const struct oprof_store *store)
{
	size_t memory = 0;
	unsigned int cpu;

	for_each_cpu(cpu, &store->sampling)
		memory += oprof_sampler_memory(store->feeds[cpu].sampler);
	return memory;
}
