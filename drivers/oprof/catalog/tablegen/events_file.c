// SPDX-License-Identifier: GPL-2.0
/* The file "events": one event on each line. */
#include "parser.h"

#define EVENTS_MAX	16384
#define FILTER_MAX	63

enum { EVENT, NAME, UM, COUNTERS, MINIMUM, FILTER, EXT, HW_COUNTERS, ALIAS };
static const char *const tags[] = {
	"event", "name", "um", "counters", "minimum", "filter", "ext", "hw_counters", "alias",
};

static int parse_counters(struct parser *p, char *list, __u64 otherwise, __u64 *counters)
{
	*counters = list ? 0 : otherwise;
	while (list) {
		if (parse_counter(p, strsep(&list, ","), counters))
			return -1;
	}
	return 0;
}

static int parse_filter(struct parser *p, const char *text, struct oprof_event_def *event)
{
	__u64 bit;

	if (parse_number(p, "the filter", text, 10, FILTER_MAX, &bit))
		return -1;
	event->filter = bit + 1;
	return 0;
}

/* EVENT.MASK and EVENT.0xVALUE have to fit wherever a name is kept. */
static int check_full_names(struct parser *p, const struct oprof_event_def *event)
{
	const struct oprof_mask *masks = p->masks.items;
	const char *strings = p->strings.items;
	size_t longest = strlen("0xffffffff");

	for (unsigned int i = 0; i < event->group.nr; i++) {
		size_t length = strlen(strings + masks[event->group.first + i].name);

		if (length > longest)
			longest = length;
	}
	if (strlen(strings + event->name) + 1 + longest >= OPROF_NAME_SIZE)
		return parser_fail(p, "the names of an event and its mask have at most %d characters together",
				   OPROF_NAME_SIZE - 2);
	return 0;
}

static int parse_values(struct parser *p, char **values, struct oprof_event_def *event)
{
	if (!values[EVENT] || !values[NAME])
		return parser_fail(p, "an event needs event: and name:");
	if (parse_u32(p, "the event code", values[EVENT], 16, &event->code) ||
	    parse_name(p, values[NAME], &event->name) ||
	    parse_counters(p, values[COUNTERS], OPROF_ALL_GENERAL, &event->counters) ||
	    parse_counters(p, values[HW_COUNTERS], event->counters, &event->hw_counters) ||
	    (values[UM] && find_groups(p, values[UM], &event->group)) ||
	    (values[MINIMUM] && parse_u32(p, "the minimum", values[MINIMUM], 10, &event->minimum)) ||
	    (values[FILTER] && parse_filter(p, values[FILTER], event)) ||
	    (values[EXT] && parse_name(p, values[EXT], &event->ext)) ||
	    (values[ALIAS] && parse_name(p, values[ALIAS], &event->alias)))
		return -1;
	return check_full_names(p, event);
}

static int parse_event_line(struct parser *p, char *line)
{
	struct oprof_event_def event = { .group.unlisted = true };
	char *values[ARRAY_SIZE(tags)] = {};

	while (*line && *line != ':') {
		if (parse_tag(p, next_word(&line), tags, ARRAY_SIZE(tags), values))
			return -1;
	}
	if (parse_values(p, values, &event))
		return -1;
	if (*line)
		event.text = intern(p, line + 1 + strspn(line + 1, " "));
	if (p->events.nr == EVENTS_MAX)
		return parser_fail(p, "a table has at most %d events", EVENTS_MAX);
	pool_add(&p->events, &event, 1, sizeof(event));
	return 0;
}

const struct file_kind events_file = {
	.name = "events",
	.parse_line = parse_event_line,
};
