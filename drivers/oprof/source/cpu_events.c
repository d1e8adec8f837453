// SPDX-License-Identifier: GPL-2.0
/*
 * Every compiled-in table is init data. Those that the online CPUs need are
 * copied out at init, and nothing here changes afterwards.
 */
#include <linux/cpu.h>
#include <linux/vmalloc.h>

#include "catalog/catalog.h"
#include "source/cpu_events.h"
#include "source/identify.h"

#define COUNTER_DIRS_MIN 4

static struct oprof_catalog catalog __ro_after_init;
static struct oprof_identity identities[OPROF_PMUS_MAX] __ro_after_init;
/* The architecture's own table, for a kind of core that comes online later. */
static const struct oprof_event_table *latecomers_table __ro_after_init;

static const struct oprof_event_table *__init keep_table(const struct oprof_identity *id)
{
	const struct oprof_event_table *table =
		oprof_match_table(oprof_tables, oprof_nr_tables, id);
	size_t events_size = table->nr_events * sizeof(*table->events);
	size_t masks_size = table->nr_masks * sizeof(*table->masks);
	size_t head_size = ALIGN(sizeof(*table), sizeof(u64));
	struct oprof_event_table *copy;
	void *body;

	/* kmalloc would round up to a power of two. */
	copy = vmalloc(head_size + events_size + masks_size + table->strings_size);
	if (!copy)
		return NULL;

	body = (void *)copy + head_size;
	*copy = *table;
	copy->matches = NULL;
	copy->nr_matches = 0;
	copy->events = memcpy(body, table->events, events_size);
	copy->masks = memcpy(body + events_size, table->masks, masks_size);
	copy->strings = memcpy(body + events_size + masks_size, table->strings,
			       table->strings_size);
	return copy;
}

static const struct oprof_pmu *find_pmu(const struct oprof_identity *id)
{
	for (unsigned int i = 0; i < catalog.nr; i++) {
		const struct oprof_identity *known = &identities[i];

		/* Hyper-Threading comes and goes with hotplug, and changes no code. */
		if (known->vendor == id->vendor && known->family == id->family &&
		    known->model == id->model &&
		    (known->variant == id->variant || known->variant == OPROF_VARIANT_HT ||
		     id->variant == OPROF_VARIANT_HT))
			return &catalog.pmus[i];
	}
	return NULL;
}

static int __init learn_cpu(unsigned int cpu)
{
	const struct oprof_event_table *table;
	struct oprof_identity id;

	oprof_identify_cpu(cpu, &id);
	if (find_pmu(&id) || catalog.nr == OPROF_PMUS_MAX)
		return 0;

	table = keep_table(&id);
	if (!table)
		return -ENOMEM;
	identities[catalog.nr] = id;
	catalog.pmus[catalog.nr++] = oprof_make_pmu(table, &id);
	return 0;
}

int __init oprof_cpu_events_init(void)
{
	unsigned int cpu;
	int err = 0;

	cpus_read_lock();
	for_each_online_cpu(cpu)
		err = err ?: learn_cpu(cpu);
	cpus_read_unlock();

	latecomers_table = keep_table(&(struct oprof_identity){ .vendor = identities[0].vendor });
	if (err || !latecomers_table) {
		oprof_cpu_events_exit();
		return -ENOMEM;
	}
	return 0;
}

void oprof_cpu_events_exit(void)
{
	vfree(latecomers_table);
	for (unsigned int i = 0; i < catalog.nr; i++)
		vfree(catalog.pmus[i].table);
}

const char *oprof_cpu_type(void)
{
	const struct oprof_event_table *table = catalog.pmus[0].table;

	return oprof_string(table, table->name);
}

unsigned int oprof_num_counters(void)
{
	unsigned int most = COUNTER_DIRS_MIN;

	for (unsigned int i = 0; i < catalog.nr; i++)
		most = max(most, catalog.pmus[i].nr_counters);
	return most;
}

void oprof_cpu_events_show(struct seq_file *m)
{
	oprof_list(m, &catalog, "");
}

int oprof_cpu_events_set(struct oprof_request *request, const char *text,
			 struct oprof_why *why)
{
	return oprof_set_event(&catalog, request, text, why);
}

int oprof_cpu_events_set_unit_mask(struct oprof_request *request, const char *text,
				   struct oprof_why *why)
{
	return oprof_set_unit_mask(&catalog, request, text, why);
}

int oprof_cpu_events_encode(unsigned int cpu, const struct oprof_request *requests,
			    unsigned int nr, bool stacks,
			    struct oprof_encoding *encodings, struct oprof_why *why)
{
	struct oprof_pmu latecomer;
	struct oprof_identity id;

	oprof_identify_cpu(cpu, &id);
	latecomer = oprof_make_pmu(latecomers_table, &id);
	return oprof_encode(&catalog, find_pmu(&id) ?: &latecomer, requests, nr, stacks,
			    encodings, why);
}
