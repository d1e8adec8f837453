// SPDX-License-Identifier: GPL-2.0
/* oprof list --json. Configs are strings in hex, since JSON's numbers lose 64-bit values. */
#include "events/tables.h"
#include "util/escape.h"

#define JSON_VERSION 1

static const char *const mask_types[] = {
	[OPROF_MASK_MANDATORY] = "mandatory",
	[OPROF_MASK_EXCLUSIVE] = "exclusive",
	[OPROF_MASK_BITMASK] = "bitmask",
};

static void put_text(const char *key, const char *text)
{
	printf(", \"%s\": ", key);
	if (*text)
		fputs_json(text, stdout);
	else
		fputs("null", stdout);
}

static void put_counters(const char *key, u64 counters)
{
	const char *separator = "";

	printf(", \"%s\": [", key);
	for (unsigned int i = 0; i < OPROF_COUNTER_BITS; i++) {
		if (counters >> i & 1) {
			printf("%s%u", separator, i);
			separator = ", ";
		}
	}
	putchar(']');
}

static void put_encoding(const struct oprof_pmu *pmu, const struct oprof_choice *choice)
{
	struct oprof_encoding encoding;
	struct oprof_why why;

	if (oprof_pack(pmu, choice, &encoding, &why)) {
		put_text("refused", why.text);
		return;
	}
	printf(", \"config\": \"0x%llx\", \"config1\": \"0x%llx\", \"precise\": %u",
	       encoding.config, encoding.config1, encoding.precise);
	put_counters("hw_counters", encoding.counters);
}

static void put_masks(const struct oprof_pmu *pmu, const struct oprof_event_def *event,
		      const char *pattern)
{
	const struct oprof_event_table *table = pmu->table;
	const struct oprof_mask *mask;
	const char *separator = "";

	printf(", \"masks\": [");
	oprof_for_each_mask(mask, table, event) {
		if (event->group.unlisted || !oprof_is_listed(table, event, mask, pattern))
			continue;
		printf("%s\n    {\"value\": %u", separator, mask->value);
		put_text("name", oprof_string(table, mask->name));
		put_text("description", oprof_string(table, mask->text));
		put_encoding(pmu, &(struct oprof_choice){ .event = event, .mask = mask,
							  .mask_value = mask->value });
		putchar('}');
		separator = ",";
	}
	putchar(']');
}

static void open_event(const char *name, const char *text, unsigned int *nr_printed)
{
	printf("%s\n  {\"name\": ", (*nr_printed)++ ? "," : "");
	fputs_json(name, stdout);
	put_text("description", text);
}

static void put_event(const struct oprof_pmu *pmu, const struct oprof_event_def *event,
		      const char *pattern)
{
	const struct oprof_event_table *table = pmu->table;
	struct oprof_choice usual = oprof_default_choice(table, event);

	put_text("cpu_type", oprof_string(table, table->name));
	put_text("alias", oprof_string(table, event->alias));
	printf(", \"code\": %u, \"minimum\": %u", event->code, event->minimum);
	put_counters("counters", oprof_pmu_counters(pmu, event->counters));
	put_encoding(pmu, &usual);
	put_text("mask_type", mask_types[event->group.type]);
	printf(", \"default_mask\": %u", usual.mask_value);
	put_text("default_mask_name", oprof_string(table, usual.mask ? usual.mask->name : 0));
	put_masks(pmu, event, pattern);
	putchar('}');
}

void print_events_json(const struct oprof_catalog *catalog, const char *pattern)
{
	const struct oprof_event_table *first = catalog->pmus[0].table;
	const struct oprof_generic *generic;
	const struct oprof_event_def *event;
	unsigned int nr_printed = 0;

	printf("{\"version\": %d", JSON_VERSION);
	put_text("cpu_type", oprof_string(first, first->name));
	put_text("title", oprof_string(first, first->title));

	printf(",\n\"events\": [");
	for (unsigned int i = 0; i < catalog->nr; i++) {
		const struct oprof_pmu *pmu = &catalog->pmus[i];

		oprof_for_each_event(event, pmu->table) {
			if (oprof_pmu_lacks(pmu, event) ||
			    !oprof_is_listed(pmu->table, event, NULL, pattern))
				continue;
			open_event(oprof_string(pmu->table, event->name),
				   oprof_string(pmu->table, event->text), &nr_printed);
			put_event(pmu, event, pattern);
		}
	}

	printf("],\n\"generic_events\": [");
	nr_printed = 0;
	for (generic = oprof_generics; generic->name; generic++) {
		if (oprof_name_contains(generic->name, pattern)) {
			open_event(generic->name, generic->text, &nr_printed);
			putchar('}');
		}
	}
	puts("]}");
}
