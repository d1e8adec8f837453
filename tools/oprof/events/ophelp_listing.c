// SPDX-License-Identifier: GPL-2.0
/* The list of events in OProfile's layout, to the column: scripts cut it up. */
#include "events/tables.h"

#define LINE_WIDTH	99
#define EVENT_INDENT	8
#define MASK_INDENT	14

struct paragraph {
	size_t indent;
	size_t column;
};

static void put_words(struct paragraph *paragraph, const char *text)
{
	while (*text) {
		size_t length = strcspn(text, " ");

		if (paragraph->column + length > LINE_WIDTH) {
			printf("\n%*s", (int)paragraph->indent, "");
			paragraph->column = paragraph->indent;
		}
		fwrite(text, 1, length, stdout);
		paragraph->column += length + 1;
		text += length + strspn(text + length, " ");
		if (*text)
			putchar(' ');
	}
}

static void print_mask(const struct oprof_event_table *table, const struct oprof_mask *mask)
{
	struct paragraph paragraph = { MASK_INDENT, MASK_INDENT };
	char label[OPROF_NAME_SIZE + sizeof("(name=)")];

	printf("\t0x%02x: ", mask->value);
	if (mask->name) {
		snprintf(label, sizeof(label), "(name=%s)", oprof_string(table, mask->name));
		put_words(&paragraph, label);
		putchar(' ');
		paragraph.column += 2;
	}
	put_words(&paragraph, oprof_string(table, mask->text ?: mask->name));
	putchar('\n');
}

static void print_masks(const struct oprof_event_table *table, const struct oprof_event_def *event)
{
	struct oprof_choice usual = oprof_default_choice(table, event);
	const struct oprof_mask *mask;

	if (usual.mask && event->group.default_by_name)
		printf("\tUnit masks (default %s)\n", oprof_string(table, usual.mask->name));
	else
		printf("\tUnit masks (default 0x%x)\n", usual.mask_value);
	puts("\t----------");
	oprof_for_each_mask(mask, table, event) {
		if (!mask->refused)
			print_mask(table, mask);
	}
}

static void print_event(const struct oprof_pmu *pmu, const struct oprof_event_def *event)
{
	struct paragraph paragraph = { EVENT_INDENT, EVENT_INDENT };
	u64 counters = oprof_pmu_counters(pmu, event->counters);
	const struct oprof_event_table *table = pmu->table;
	char text[OPROF_COUNTERS_TEXT_SIZE];

	printf("%s: ", oprof_string(table, event->name));
	if (event->ext)
		printf("(ext: %s)\n\t", oprof_string(table, event->ext));
	else if (__builtin_popcountll(counters) >= (int)pmu->nr_counters)
		printf("(counter: all)\n\t");
	else
		printf("(counter: %s)\n\t", oprof_counters_text(text, counters, ", "));

	put_words(&paragraph, oprof_string(table, event->text));
	snprintf(text, sizeof(text), " (min count: %u)", event->minimum);
	put_words(&paragraph, text);
	putchar('\n');
	if (!event->group.unlisted)
		print_masks(table, event);
}

void print_ophelp_listing(const struct oprof_pmu *pmu)
{
	const struct oprof_event_table *table = pmu->table;
	const struct oprof_event_def *event;

	printf("oprofile: available events for CPU type \"%s\"\n"
	       "\n"
	       "The CPU vendor's manual describes these events in full.\n"
	       "\n"
	       "A unit mask shown with \"name=\" can be given by that name, and has to be\n"
	       "when another mask has the same number.\n"
	       "\n", oprof_string(table, table->title));
	oprof_for_each_event(event, table) {
		if (!oprof_pmu_lacks(pmu, event))
			print_event(pmu, event);
	}
}
