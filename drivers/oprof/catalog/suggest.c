// SPDX-License-Identifier: GPL-2.0
/* The names nearest to a mistyped one. */
#include "names.h"
#include "why.h"

#define NR_SUGGESTIONS	3
/* A name that contains all that was typed is as near as one with two slips. */
#define DISTANCE_PART	2

struct suggestion {
	const char *event;
	const char *mask;
	unsigned int distance;
};

static unsigned int least(unsigned int a, unsigned int b)
{
	return a < b ? a : b;
}

/* Levenshtein's distance. Both names are shorter than OPROF_NAME_SIZE. */
static unsigned int edit_distance(const char *a, const char *b)
{
	size_t length = strlen(b);
	__u8 row[OPROF_NAME_SIZE];

	for (size_t i = 0; i <= length; i++)
		row[i] = i;
	for (; *a; a++) {
		unsigned int diagonal = row[0]++;

		for (size_t i = 1; i <= length; i++) {
			bool differ = oprof_fold(*a, OPROF_SPELLING_ANY_CASE) !=
				      oprof_fold(b[i - 1], OPROF_SPELLING_ANY_CASE);
			unsigned int replace = diagonal + differ;

			diagonal = row[i];
			row[i] = least(replace, least(row[i], row[i - 1]) + 1);
		}
	}
	return row[length];
}

static void consider(struct suggestion *best, const char *typed, const char *event,
		     const char *mask)
{
	struct suggestion next = { .event = event, .mask = mask, .distance = ~0U };
	size_t length = strlen(typed), farthest = DISTANCE_PART + length / 3;
	char name[OPROF_NAME_SIZE];

	snprintf(name, sizeof(name), "%s%s%s", event, *mask ? "." : "", mask);
	/* Most names are too far by their length alone. */
	if (strlen(name) <= length + farthest && length <= strlen(name) + farthest)
		next.distance = edit_distance(typed, name);
	if (oprof_name_contains(name, typed))
		next.distance = least(next.distance, DISTANCE_PART);
	if (next.distance > farthest)
		return;

	for (unsigned int i = 0; i < NR_SUGGESTIONS && next.event; i++) {
		struct suggestion held = best[i];

		if (held.event && !strcmp(held.event, event) && !strcmp(held.mask, mask))
			return;
		if (!held.event || next.event != event || next.mask != mask ||
		    next.distance < held.distance) {
			best[i] = next;
			next = held;
		}
	}
}

static void consider_table(struct suggestion *best, const char *typed,
			   const struct oprof_event_table *table)
{
	const struct oprof_event_def *event;
	const struct oprof_mask *mask;

	oprof_for_each_event(event, table)
		consider(best, typed, oprof_string(table, event->name), "");
	oprof_for_each_event(event, table) {
		oprof_for_each_mask(mask, table, event) {
			if (mask->name && !mask->refused)
				consider(best, typed, oprof_string(table, event->name),
					 oprof_string(table, mask->name));
		}
	}
}

void oprof_suggest(const struct oprof_catalog *catalog, const char *typed, struct oprof_why *why)
{
	struct suggestion best[NR_SUGGESTIONS] = {};
	const struct oprof_generic *generic;

	for (generic = oprof_generics; generic->name; generic++)
		consider(best, typed, generic->name, "");
	for (unsigned int i = 0; i < catalog->nr; i++)
		consider_table(best, typed, catalog->pmus[i].table);

	if (!best[0].event)
		oprof_why_add(why, "; the file 'events' and 'oprof list' show what it has");
	for (unsigned int i = 0; i < NR_SUGGESTIONS && best[i].event; i++)
		oprof_why_add(why, "%s%s%s%s", i ? ", " : "; the nearest: ", best[i].event,
			      *best[i].mask ? "." : "", best[i].mask);
}

static bool starts_with_any(const char *name, const char *const *prefixes)
{
	for (; *prefixes; prefixes++) {
		if (!strncmp(name, *prefixes, strlen(*prefixes)))
			return true;
	}
	return false;
}

/* As in "sched:sched_switch": a lower-case word where a count or perf's letters would be. */
static bool is_tracepoint(const char *rest)
{
	size_t length = rest ? strspn(rest, "abcdefghijklmnopqrstuvwxyz0123456789_*") : 0;

	return length && !isdigit((unsigned char)*rest) && length > strspn(rest, "ukhp");
}

bool oprof_explain_perf_event(const char *name, const char *rest, struct oprof_why *why)
{
	static const char *const caches[] = { "L1-", "LLC-", "dTLB-", "iTLB-", NULL };
	static const char *const faults[] = { "minor-faults", "major-faults", NULL };

	if (is_tracepoint(rest) && !strcmp(name, "sched"))
		oprof_why_set(why,
			      "tracepoints are not events here: use context-switches for where tasks switch, or off-cpu for how long they wait");
	else if (is_tracepoint(rest))
		oprof_why_set(why,
			      "there is no event %s, and tracepoints are not events here: use perf or ftrace for those",
			      name);
	else if (strchr(name, '/'))
		oprof_why_set(why,
			      "PMU/terms/ is perf's form: write the event's name, or its raw code as in r003c");
	else if (strpbrk(name, "{,"))
		oprof_why_set(why, OPROF_ONE_EVENT);
	else if (starts_with_any(name, caches))
		oprof_why_set(why,
			      "%s is perf's name: use cache-misses, or this CPU's own event from 'oprof list'",
			      name);
	else if (starts_with_any(name, faults))
		oprof_why_set(why, "%s are not counted apart: use page-faults", name);
	else
		return false;
	return true;
}
