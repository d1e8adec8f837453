/* SPDX-License-Identifier: GPL-2.0 */
/* Finding events and masks by name. Private to the catalog. */
#ifndef _OPROF_CATALOG_NAMES_H
#define _OPROF_CATALOG_NAMES_H

#include "catalog.h"

/* From the strictest to the loosest. */
enum oprof_spelling {
	OPROF_SPELLING_EXACT,
	OPROF_SPELLING_ANY_DOT,		/* '.' and '_' are the same */
	OPROF_SPELLING_ANY_CASE,	/* and so are 'a' and 'A' */
};

static inline char oprof_fold(char c, enum oprof_spelling spelling)
{
	if (spelling >= OPROF_SPELLING_ANY_DOT && c == '.')
		return '_';
	return spelling == OPROF_SPELLING_ANY_CASE ? (char)tolower((unsigned char)c) : c;
}

static inline bool oprof_is_raw(const char *name, __u64 *config)
{
	return name[0] == 'r' && oprof_is_number(name + 1, 16, config);
}

bool oprof_same_name(const char *a, const char *b, enum oprof_spelling spelling);
const struct oprof_mask *oprof_find_mask(const struct oprof_event_table *table,
					 const struct oprof_event_def *event, const char *name);

/*
 * Look up an event's name, or EVENT.MASK. A number or raw code leaves @choice
 * empty. Returns -ENOENT for an unknown name and -EINVAL for an ambiguous one.
 */
int oprof_find_event(const struct oprof_event_table *table, const char *name,
		     struct oprof_choice *choice, struct oprof_why *why);

#define OPROF_ONE_EVENT "a spec is one event, with no commas or braces: give each its own -e, or counter"

/* Says what to type for those of perf's events that we lack. @rest follows a colon, or is NULL. */
bool oprof_explain_perf_event(const char *name, const char *rest, struct oprof_why *why);

/* Add to @why the names that @typed may have been meant for. */
void oprof_suggest(const struct oprof_catalog *catalog, const char *typed, struct oprof_why *why);

#endif /* _OPROF_CATALOG_NAMES_H */
