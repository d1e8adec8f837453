// SPDX-License-Identifier: GPL-2.0
#include "cpus.h"
#include "event.h"
#include "fs.h"
#include "run.h"
#include "settings.h"
#include "store.h"

static struct oprof_request *request_of(const struct oprof_node *node)
{
	return &oprof_settings.counters[node->index];
}

static void event_show(struct seq_file *m, const struct oprof_node *node)
{
	const char *event = request_of(node)->event;

	seq_printf(m, "%s\n", *event ? event : "none");
}

static int event_store(const struct oprof_node *node, char *text, struct oprof_why *why)
{
	return oprof_cpus_set_event(request_of(node), text, why);
}

static void unit_mask_show(struct seq_file *m, const struct oprof_node *node)
{
	const char *mask = request_of(node)->unit_mask;

	seq_printf(m, "%s\n", *mask ? mask : "default");
}

static int unit_mask_store(const struct oprof_node *node, char *text, struct oprof_why *why)
{
	return oprof_cpus_set_unit_mask(request_of(node), text, why);
}

static void counter_status_show(struct seq_file *m, const struct oprof_node *node)
{
	const struct oprof_event *event = oprof_counter_events[node->index];

	if (!event) {
		seq_puts(m, "name: none\nstate: unused\n");
		return;
	}

	oprof_run_harvest();
	mutex_lock(&oprof_store_lock);
	oprof_store_flush();
	seq_printf(m, "name: %s\nstate: %s\n", event->name,
		   oprof_running() ? "running" : "stopped");
	oprof_event_show(m, event, "", ": ", "\n");
	mutex_unlock(&oprof_store_lock);
}

#define NUMBER(field, min, max) \
	OPROF_NUMBER_FILE(#field, oprof_settings.counters[0].field, \
			  sizeof(struct oprof_request), min, max)

const struct oprof_file oprof_counter_files[] = {
	{ .name = "event", .show = event_show, .store = event_store },
	{ .name = "unit_mask", .show = unit_mask_show, .store = unit_mask_store },
	NUMBER(count, 0, S64_MAX),
	NUMBER(frequency, 1, OPROF_FREQUENCY_MAX),
	NUMBER(kernel, 0, 1),
	NUMBER(user, 0, 1),
	NUMBER(enabled, 0, 1),
	NUMBER(extra, 0, U32_MAX),
	{ .name = "status", .show = counter_status_show },
	{}
};
