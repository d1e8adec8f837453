// SPDX-License-Identifier: GPL-2.0
/* The listing in oprofilefs's "events" and from "oprof list". */
#include "catalog.h"

const char *oprof_counters_text(char text[OPROF_COUNTERS_TEXT_SIZE], __u64 counters,
				const char *separator)
{
	size_t used = 0;

	text[0] = '\0';
	for (unsigned int i = 0; counters && used < OPROF_COUNTERS_TEXT_SIZE; i++, counters >>= 1) {
		if (counters & 1)
			used += snprintf(text + used, OPROF_COUNTERS_TEXT_SIZE - used, "%s%s%u",
					 used ? separator : "",
					 i < OPROF_FIRST_FIXED ? "" : "fixed",
					 i % OPROF_FIRST_FIXED);
	}
	return text;
}

static bool mask_is_listed(const struct oprof_event_table *table,
			   const struct oprof_event_def *event, const struct oprof_mask *mask,
			   const char *pattern)
{
	char name[OPROF_NAME_SIZE];

	snprintf(name, sizeof(name), "%s.%s", oprof_string(table, event->name),
		 oprof_string(table, mask->name));
	return !mask->refused && oprof_name_contains(name, pattern);
}

bool oprof_is_listed(const struct oprof_event_table *table, const struct oprof_event_def *event,
		     const struct oprof_mask *mask, const char *pattern)
{
	if (oprof_name_contains(oprof_string(table, event->name), pattern) ||
	    oprof_name_contains(oprof_string(table, event->alias), pattern))
		return !mask || !mask->refused;
	if (mask)
		return mask_is_listed(table, event, mask, pattern);
	oprof_for_each_mask(mask, table, event) {
		if (mask->name && mask_is_listed(table, event, mask, pattern))
			return true;
	}
	return false;
}

static void end_line(oprof_stream *out, const char *text)
{
	oprof_print(out, "%s%s\n", *text ? " : " : "", text);
}

static void list_mask(oprof_stream *out, const struct oprof_event_table *table,
		      const struct oprof_event_def *event, const struct oprof_mask *mask)
{
	oprof_print(out, "\t0x%02x", mask->value);
	if (mask->name)
		oprof_print(out, " %s.%s", oprof_string(table, event->name),
			    oprof_string(table, mask->name));
	if (mask->precise)
		oprof_print(out, " (precise)");
	end_line(out, oprof_string(table, mask->text));
}

/* The lone nameless entry of a mandatory group leaves nothing to choose. */
static bool offers_masks(const struct oprof_event_table *table, const struct oprof_group *group)
{
	return group->nr > 1 || (group->nr && table->masks[group->first].name);
}

static void list_default(oprof_stream *out, const struct oprof_event_table *table,
			 const struct oprof_event_def *event)
{
	struct oprof_choice usual = oprof_default_choice(table, event);

	if (usual.mask && usual.mask->name)
		oprof_print(out, " mask:%s", oprof_string(table, usual.mask->name));
	else if (!event->group.unlisted)
		oprof_print(out, " mask:0x%02x", usual.mask_value);
	if (event->group.type == OPROF_MASK_BITMASK)
		oprof_print(out, " (masks combine)");
}

static void list_event(oprof_stream *out, const struct oprof_pmu *pmu,
		       const struct oprof_event_def *event, const char *pattern)
{
	const struct oprof_event_table *table = pmu->table;
	char text[OPROF_COUNTERS_TEXT_SIZE];
	const struct oprof_mask *mask;

	oprof_print(out, "%s code:0x%02x", oprof_string(table, event->name), event->code);
	if (event->alias)
		oprof_print(out, " alias:%s", oprof_string(table, event->alias));
	if (event->ext)
		oprof_print(out, " ext:%s", oprof_string(table, event->ext));
	else if (event->counters != OPROF_ALL_GENERAL)
		oprof_print(out, " counters:%s", oprof_counters_text(text, event->counters, ","));
	if (event->minimum > 1)
		oprof_print(out, " minimum:%u", event->minimum);
	list_default(out, table, event);
	if (oprof_pmu_lacks(pmu, event))
		oprof_print(out, " (not on this CPU)");
	end_line(out, oprof_string(table, event->text));

	if (!offers_masks(table, &event->group))
		return;
	oprof_for_each_mask(mask, table, event) {
		if (oprof_is_listed(table, event, mask, pattern))
			list_mask(out, table, event, mask);
	}
}

static unsigned int list_pmu(oprof_stream *out, const struct oprof_pmu *pmu, const char *pattern)
{
	const struct oprof_event_table *table = pmu->table;
	const struct oprof_event_def *event;
	unsigned int listed = 0;

	oprof_for_each_event(event, table) {
		if (!oprof_is_listed(table, event, NULL, pattern))
			continue;
		if (!listed++)
			oprof_print(out, "# %s: %s, %u counters\n",
				    oprof_string(table, table->name),
				    oprof_string(table, table->title), pmu->nr_counters);
		list_event(out, pmu, event, pattern);
	}
	return listed;
}

unsigned int oprof_list(oprof_stream *out, const struct oprof_catalog *catalog,
			const char *pattern)
{
	const struct oprof_generic *generic;
	unsigned int listed = 0;

	for (generic = oprof_generics; generic->name; generic++) {
		if (!oprof_name_contains(generic->name, pattern))
			continue;
		if (!listed++)
			oprof_print(out, "# Every CPU\n");
		oprof_print(out, "%s : %s\n", generic->name, generic->text);
	}
	for (unsigned int i = 0; i < catalog->nr; i++)
		listed += list_pmu(out, &catalog->pmus[i], pattern);
	return listed;
}
