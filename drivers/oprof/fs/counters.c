// SPDX-License-Identifier: GPL-2.0
#include "fs/file.h"
#include "session/confine.h"
#include "session/run.h"
#include "source/cpu_events.h"

static struct oprof_request *request_of(const struct oprof_node *node)
{
	return &node->session->settings.counters[node->index];
}

static void event_show(struct seq_file *m, const struct oprof_node *node)
{
	const char *event = request_of(node)->event;

	seq_printf(m, "%s\n", *event ? event : "none");
}

static int event_store(const struct oprof_node *node, char *text, struct oprof_why *why)
{
	struct oprof_request *request = request_of(node), before = *request;
	int err = oprof_cpu_events_set(request, text, why);

	if (err || !oprof_is_confined(node->session))
		return err;
	/* "none" has put back the defaults of a session that is not confined. */
	if (!*request->event)
		request->kernel = false;
	err = oprof_confine_settings(node->session, why);
	if (err)
		*request = before;
	return err;
}

static void unit_mask_show(struct seq_file *m, const struct oprof_node *node)
{
	const char *mask = request_of(node)->unit_mask;

	seq_printf(m, "%s\n", *mask ? mask : "default");
}

static int unit_mask_store(const struct oprof_node *node, char *text, struct oprof_why *why)
{
	return oprof_cpu_events_set_unit_mask(request_of(node), text, why);
}

static void status_show(struct seq_file *m, const struct oprof_node *node)
{
	struct oprof_session *session = node->session;
	const struct oprof_event *event = session->store.events.by_counter[node->index];

	if (!event) {
		seq_puts(m, "name: none\nstate: unused\n");
		return;
	}

	oprof_run_harvest(session);
	mutex_lock(&session->store.lock);
	oprof_store_flush(&session->store);
	seq_printf(m, "name: %s\nstate: %s\n", event->name, session->run ? "running" : "stopped");
	oprof_event_show(m, event, "", ": ", "\n");
	mutex_unlock(&session->store.lock);
}

#define NUMBER(field, min, max) \
	OPROF_NUMBER_FILE(#field, oprof_initial_settings.counters[0].field, \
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
	{ .name = "status", .show = status_show },
	{}
};
