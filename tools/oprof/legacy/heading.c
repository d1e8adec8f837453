// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "events/tables.h"
#include "legacy/heading.h"
#include "util/escape.h"

/* The table of the profiled machine, which need not be this one. */
static const struct oprof_event_table *find_table(const struct profile *profile)
{
	const char *cpu_type = profile->system.cpu_type ?: "";

	for (unsigned int i = 0; i < oprof_nr_tables; i++)
		if (!strcmp(oprof_string(&oprof_tables[i], oprof_tables[i].name), cpu_type))
			return &oprof_tables[i];
	return &oprof_generic_table;
}

/* An event is named EVENT, EVENT.MASK or EVENT.0xNUMBER, and perhaps has "#2" after that. */
static bool look_up(const struct oprof_event_table *table, const char *name,
		    struct oprof_choice *choice)
{
	struct oprof_pmu pmu = oprof_make_pmu(table, NULL);
	struct oprof_request request = OPROF_REQUEST_INIT;
	struct oprof_why why;
	char *number;

	snprintf(request.event, sizeof(request.event), "%.*s", (int)strcspn(name, "#"), name);
	number = strstr(request.event, ".0x");
	if (number) {
		*number++ = '\0';
		snprintf(request.unit_mask, sizeof(request.unit_mask), "%.64s", number);
	}
	return !oprof_choose(&pmu, &request, choice, &why);
}

struct legacy_event legacy_describe_event(const struct profile *profile, u32 position)
{
	const struct profile_event *event = &profile->events[position];
	const struct oprof_event_table *table = find_table(profile);
	struct legacy_event described = {
		.name = event->name,
		.text = "No description",
		.mask_text = "No unit mask",
		.count = event->count ?: event->weight / (event->samples ?: 1),
		.is_timer = !strcmp(event->name, "TIMER"),
	};
	struct oprof_choice choice;

	if (!look_up(table, event->name, &choice))
		return described;
	if (choice.generic)
		described.text = choice.generic->text;
	if (!choice.event)
		return described;

	described.name = oprof_string(table, choice.event->name);
	described.text = oprof_string(table, choice.event->text);
	described.mask = choice.mask_value;
	if (choice.mask)
		described.mask_text = oprof_string(table, choice.mask->text ?: choice.mask->name);
	else if (!choice.event->group.unlisted)
		described.mask_text = "multiple flags";
	return described;
}

const char *legacy_cpu_title(const struct profile *profile)
{
	const struct oprof_event_table *table = find_table(profile);

	return oprof_string(table, table->title);
}

void legacy_print_heading(const struct profile *profile, const u32 *events, u32 nr_events,
			  const char *prefix, FILE *out)
{
	fprintf(out, "%sCPU: %s\n", prefix, legacy_cpu_title(profile));
	for (u32 i = 0; i < nr_events; i++) {
		struct legacy_event event = legacy_describe_event(profile, events[i]);

		if (event.is_timer) {
			fprintf(out, "%sProfiling through timer interrupt\n", prefix);
			continue;
		}
		fprintf(out, "%sCounted ", prefix);
		fputs_escaped(event.name, " ", out);
		fprintf(out, " events (%s) with a unit mask of 0x%02x (%s) count %llu\n", event.text,
			event.mask, event.mask_text, event.count);
	}
}

const char *legacy_percent(char text[PERCENT_SIZE], u64 part, u64 whole)
{
	double share = whole ? 100.0 * (double)part / (double)whole : 0;

	if (share == 0)
		snprintf(text, PERCENT_SIZE, "%7d", 0);
	else if (share <= 0.001)
		snprintf(text, PERCENT_SIZE, "%7.1e", share);
	else
		snprintf(text, PERCENT_SIZE, "%7.*f", share < 99.99995 ? 4 : 3, share);
	return text;
}
