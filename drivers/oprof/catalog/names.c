// SPDX-License-Identifier: GPL-2.0
#include "names.h"
#include "why.h"

/* What one way of spelling finds. Two are enough to show that it is ambiguous. */
struct finds {
	struct oprof_choice choices[2];
	unsigned int nr;
};

/* What follows @prefix in @text, or NULL if @text does not start with it. */
static const char *after(const char *text, const char *prefix, enum oprof_spelling spelling)
{
	for (; *prefix; text++, prefix++) {
		if (oprof_fold(*text, spelling) != oprof_fold(*prefix, spelling))
			return NULL;
	}
	return text;
}

bool oprof_same_name(const char *a, const char *b, enum oprof_spelling spelling)
{
	const char *rest = after(a, b, spelling);

	return *a && rest && !*rest;
}

bool oprof_name_contains(const char *text, const char *pattern)
{
	do {
		if (after(text, pattern, OPROF_SPELLING_ANY_CASE))
			return true;
	} while (*text++);
	return false;
}

const struct oprof_mask *oprof_find_mask(const struct oprof_event_table *table,
					 const struct oprof_event_def *event, const char *name)
{
	const struct oprof_mask *mask, *loose = NULL;
	unsigned int nr_loose = 0;

	oprof_for_each_mask(mask, table, event) {
		const char *own = oprof_string(table, mask->name);

		if (oprof_same_name(own, name, OPROF_SPELLING_EXACT))
			return mask;
		if (oprof_same_name(own, name, OPROF_SPELLING_ANY_CASE)) {
			loose = mask;
			nr_loose++;
		}
	}
	return nr_loose == 1 ? loose : NULL;
}

static void add_find(struct finds *finds, struct oprof_choice choice)
{
	const struct oprof_event_def *first = finds->choices[0].event;

	/* A table may repeat a name, and then the first one counts. */
	if (first && choice.event && first->name == choice.event->name)
		return;
	if (finds->nr < ARRAY_SIZE(finds->choices))
		finds->choices[finds->nr++] = choice;
}

static void find_whole(const struct oprof_event_table *table, const char *name,
		       enum oprof_spelling spelling, struct finds *finds)
{
	const struct oprof_generic *generic;
	const struct oprof_event_def *event;

	oprof_for_each_event(event, table) {
		if (oprof_same_name(oprof_string(table, event->name), name, spelling))
			add_find(finds, (struct oprof_choice){ .event = event });
	}
	oprof_for_each_event(event, table) {
		if (oprof_same_name(oprof_string(table, event->alias), name, spelling))
			add_find(finds, (struct oprof_choice){ .event = event });
	}
	/* There is no better spelling to ask for, so the first one wins. */
	if (finds->nr && spelling == OPROF_SPELLING_EXACT) {
		finds->nr = 1;
		return;
	}
	for (generic = oprof_generics; generic->name; generic++) {
		if (oprof_same_name(generic->name, name, spelling))
			add_find(finds, (struct oprof_choice){ .generic = generic });
	}
}

static void find_dotted(const struct oprof_event_table *table, const char *name,
			enum oprof_spelling spelling, struct finds *finds)
{
	const struct oprof_event_def *event;

	oprof_for_each_event(event, table) {
		const char *rest = after(name, oprof_string(table, event->name), spelling);
		struct oprof_choice choice = { .event = event, .mask_in_name = true };

		if (!rest || *rest != '.')
			continue;
		choice.mask = oprof_find_mask(table, event, rest + 1);
		if (choice.mask)
			add_find(finds, choice);
	}
}

static const char *name_of(const struct oprof_event_table *table, const struct oprof_choice *choice)
{
	return choice->event ? oprof_string(table, choice->event->name) : choice->generic->name;
}

int oprof_find_event(const struct oprof_event_table *table, const char *name,
		     struct oprof_choice *choice, struct oprof_why *why)
{
	enum oprof_spelling spelling;
	struct finds finds = {};
	__u64 number;

	for (spelling = 0; spelling <= OPROF_SPELLING_ANY_CASE && !finds.nr; spelling++)
		find_whole(table, name, spelling, &finds);
	for (spelling = 0; spelling <= OPROF_SPELLING_ANY_CASE && !finds.nr; spelling++)
		find_dotted(table, name, spelling, &finds);

	*choice = finds.choices[0];
	if (finds.nr > 1)
		return oprof_invalid(why, "%s could mean %s or %s: spell it as one of them", name,
				     name_of(table, &finds.choices[0]),
				     name_of(table, &finds.choices[1]));
	if (finds.nr || oprof_is_number(name, 0, &number) || oprof_is_raw(name, &number))
		return 0;
	oprof_why_set(why, "%s has no event %s", oprof_string(table, table->name), name);
	return -ENOENT;
}

const char *oprof_perf_synonym(const char *name)
{
	static const struct {
		const char *perf, *ours;
	} synonyms[] = {
		{ "cpu-clock", "TIMER" },
		{ "task-clock", "TIMER" },
		{ "cpu-cycles", "cycles" },
		{ "branch-instructions", "branches" },
		{ "faults", "page-faults" },
		{ "cs", "context-switches" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(synonyms); i++) {
		if (!strcmp(name, synonyms[i].perf))
			return synonyms[i].ours;
	}
	return NULL;
}
