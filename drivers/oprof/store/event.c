// SPDX-License-Identifier: GPL-2.0
#include <linux/seq_file.h>
#include <linux/slab.h>

#include "base/error_log.h"
#include "store/event.h"

/* Return the event called @name, which starts out blank if it is new. */
static struct oprof_event *find_or_make(struct oprof_events *events, const char *name)
{
	struct oprof_event *event;
	unsigned int id;

	for (id = 0; (event = oprof_next_event(events->by_id, &id));)
		if (!strcmp(event->name, name))
			return event;

	for (id = 0; id < OPROF_EVENTS_MAX && events->by_id[id]; id++)
		;
	if (id == OPROF_EVENTS_MAX)
		return ERR_PTR(-ENOSPC);

	event = kzalloc(sizeof(*event), GFP_KERNEL_ACCOUNT);
	if (!event)
		return ERR_PTR(-ENOMEM);
	event->id = id;
	event->blank = true;
	strscpy(event->name, name, sizeof(event->name));
	events->by_id[id] = event;
	return event;
}

/* Show the rate that a timer without high resolution really has. */
static void round_to_ticks(struct oprof_request *request, u32 tick_ns)
{
	u64 period = oprof_timer_period(request, tick_ns);

	if (tick_ns && request->count)
		request->count = period;
	else if (tick_ns)
		request->frequency = DIV64_U64_ROUND_CLOSEST(NSEC_PER_SEC, period);
}

/**
 * oprof_events_adopt() - find an event for each counter of a run that is starting
 * @events: the session's
 * @requests: by counter
 * @encodings: by counter; absent for one that is not used
 * @note: why the default event is the timer, or NULL
 * @why: for a failure
 *
 * Return: 0, or an error that leaves the latest run's events as they were.
 */
int oprof_events_adopt(struct oprof_events *events, const struct oprof_request *requests,
		       const struct oprof_encoding *encodings, const char *note,
		       struct oprof_why *why)
{
	struct oprof_event *found[OPROF_COUNTERS_MAX] = {}, *event;
	unsigned int counter, other, twin;
	char name[OPROF_EVENT_NAME_SIZE];

	for (counter = 0; counter < OPROF_COUNTERS_MAX; counter++) {
		if (encodings[counter].kind == OPROF_SOURCE_ABSENT)
			continue;
		for (other = 0, twin = 1; other < counter; other++)
			twin += !strcmp(encodings[other].name, encodings[counter].name);
		snprintf(name, sizeof(name), twin > 1 ? "%s#%u" : "%s",
			 encodings[counter].name, twin);

		found[counter] = find_or_make(events, name);
		if (found[counter] == ERR_PTR(-ENOSPC))
			return oprof_fail(why, -EINVAL,
					  "the store holds %d events already: write 1 to reset",
					  OPROF_EVENTS_MAX);
		if (IS_ERR(found[counter]))
			return PTR_ERR(found[counter]);
	}

	for (counter = 0; counter < OPROF_COUNTERS_MAX; counter++)
		if (events->by_counter[counter])
			events->by_counter[counter]->active = false;
	memcpy(events->by_counter, found, sizeof(found));
	for (counter = 0; counter < OPROF_COUNTERS_MAX; counter++) {
		event = found[counter];
		if (!event)
			continue;
		event->request = requests[counter];
		event->encoding = encodings[counter];
		event->note = note;
		round_to_ticks(&event->request, event->encoding.tick_ns);
		event->active = true;
		event->blank = false;
	}
	return 0;
}

static void drop(struct oprof_events *events, struct oprof_event *event)
{
	events->by_id[event->id] = NULL;
	kfree(event);
}

/* Forget the events that neither a sample nor a counter refers to. */
void oprof_events_prune(struct oprof_events *events)
{
	struct oprof_event *event;
	unsigned int id;

	for (id = 0; (event = oprof_next_event(events->by_id, &id));)
		if (event->blank && !event->active)
			drop(events, event);
}

void oprof_events_reset(struct oprof_events *events, bool running)
{
	struct oprof_event *event;
	unsigned int id;

	for (id = 0; (event = oprof_next_event(events->by_id, &id));) {
		event->blank = !running || !event->active;
		event->announced = false;
		event->samples = 0;
		event->weight = 0;
		event->tally = (struct oprof_tally) {};
		if (!running) {
			cpumask_clear(&event->not_counting);
			cpumask_clear(&event->silent);
		}
	}
	oprof_events_prune(events);
}

void oprof_events_destroy(struct oprof_events *events)
{
	struct oprof_event *event;
	unsigned int id;

	for (id = 0; (event = oprof_next_event(events->by_id, &id));)
		drop(events, event);
}

/* Print each field but the name as: @before, its key, @between, its value, @after. */
void oprof_event_show(struct seq_file *m, const struct oprof_event *event,
		      const char *before, const char *between, const char *after)
{
#define FIELD(key, format, ...) \
	seq_printf(m, "%s" key "%s" format "%s", before, between, __VA_ARGS__, after)

	FIELD("config", "0x%llx", event->encoding.config);
	FIELD("config1", "0x%llx", event->encoding.config1);
	FIELD("precise", "%u", event->encoding.precise);
	FIELD("source", "%s", event->source ?: "none");
	FIELD("count", "%llu", event->request.count);
	FIELD("frequency", "%u", event->request.frequency);
	FIELD("kernel", "%d", event->request.kernel);
	FIELD("user", "%d", event->request.user);
	FIELD("events", "%llu", event->tally.events);
	FIELD("samples", "%llu", event->samples);
	FIELD("weight", "%llu", event->weight);
	FIELD("time_enabled", "%llu", event->tally.enabled);
	FIELD("time_running", "%llu", event->tally.running);
	FIELD("throttled", "%llu", event->tally.throttled);
	FIELD("not_counting", "%*pbl%s", cpumask_pr_args(&event->not_counting),
	      cpumask_empty(&event->not_counting) ? "none" : "");
	FIELD("silent", "%*pbl%s", cpumask_pr_args(&event->silent),
	      cpumask_empty(&event->silent) ? "none" : "");
	if (event->encoding.tick_ns)
		FIELD("resolution", "%u", event->encoding.tick_ns);
	if (event->note)
		FIELD("note", "%s", event->note);

#undef FIELD
}

void oprof_events_announce_all(struct oprof_events *events)
{
	struct oprof_event *event;
	unsigned int id;

	for (id = 0; (event = oprof_next_event(events->by_id, &id));)
		event->announced = false;
}

size_t oprof_event_emit(struct oprof_events *events, void *to)
{
	struct oprof_event_record *record = to;
	struct oprof_event *event;
	unsigned int id;

	for (id = 0; (event = oprof_next_event(events->by_id, &id));) {
		if (event->announced || event->blank)
			continue;
		event->announced = true;
		*record = (struct oprof_event_record) {
			.record = { OPROF_RECORD_EVENT, sizeof(*record) },
			.id = event->id,
		};
		strscpy_pad(record->name, event->name, sizeof(record->name));
		return sizeof(*record);
	}
	return 0;
}
