/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From what a user typed to what the PMU is told. The driver, the tool and the
 * tests all compile this directory, so they cannot disagree. Nothing in it
 * allocates or keeps state. A function that refuses returns a negative errno
 * and fills in @why.
 */
#ifndef _OPROF_CATALOG_H
#define _OPROF_CATALOG_H

#include "identity.h"
#include "request.h"

#define OPROF_PMUS_MAX		8
/* Taking a stack makes a sample dearer, so minimum counts are multiplied. */
#define OPROF_STACKS_FACTOR	15

/* One kind of core: its table, and what the core says about itself. */
struct oprof_pmu {
	const struct oprof_event_table *table;
	__u64 missing;
	unsigned int nr_counters;
};

/* A machine's kinds of core. */
struct oprof_catalog {
	struct oprof_pmu pmus[OPROF_PMUS_MAX];
	unsigned int nr;
};

/* @id is NULL for a table that is not this machine's. */
static inline struct oprof_pmu oprof_make_pmu(const struct oprof_event_table *table,
					      const struct oprof_identity *id)
{
	struct oprof_pmu pmu = { .table = table, .nr_counters = table->nr_counters };

	if (id)
		pmu.missing = id->missing;
	if (id && id->nr_counters && id->nr_counters <= OPROF_COUNTERS_MAX)
		pmu.nr_counters = id->nr_counters;
	return pmu;
}

static inline bool oprof_pmu_lacks(const struct oprof_pmu *pmu, const struct oprof_event_def *event)
{
	return event->filter && (pmu->missing >> (event->filter - 1) & 1);
}

/* @counters, with "all" narrowed to the general counters that @pmu has. */
static inline __u64 oprof_pmu_counters(const struct oprof_pmu *pmu, __u64 counters)
{
	if ((__u32)counters != OPROF_ALL_GENERAL)
		return counters;
	return (counters ^ OPROF_ALL_GENERAL) | ((1ULL << pmu->nr_counters) - 1);
}

/* The events that every CPU has. The last entry has no name. */
struct oprof_generic {
	const char *name;
	const char *text;
	enum oprof_source_kind kind;
	unsigned int config;
};

extern const struct oprof_generic oprof_generics[];

/* These check syntax and names only. On failure @request is unchanged. */
int oprof_set_event(const struct oprof_catalog *catalog, struct oprof_request *request,
		    const char *spec, struct oprof_why *why);
/* Our name for one of perf's events; or NULL. */
const char *oprof_perf_synonym(const char *name);
int oprof_set_unit_mask(const struct oprof_catalog *catalog, struct oprof_request *request,
			const char *text, struct oprof_why *why);

/* What a request means on one kind of core. */
struct oprof_choice {
	const struct oprof_generic *generic;
	const struct oprof_event_def *event;	/* neither is set for a number */
	const struct oprof_mask *mask;		/* NULL unless one entry was chosen */
	__u32 mask_value;
	bool mask_in_name;
};

static inline struct oprof_choice oprof_default_choice(const struct oprof_event_table *table,
						       const struct oprof_event_def *event)
{
	const struct oprof_group *group = &event->group;
	struct oprof_choice choice = { .event = event, .mask_value = group->default_value };

	if (group->default_entry)
		choice.mask = &table->masks[group->first + group->default_entry - 1];
	return choice;
}

/* Returns -ENOENT if @pmu has no event or mask of that name. */
int oprof_choose(const struct oprof_pmu *pmu, const struct oprof_request *request,
		 struct oprof_choice *choice, struct oprof_why *why);

/* Fills in all of @encoding but the name, for a choice from the table. */
int oprof_pack(const struct oprof_pmu *pmu, const struct oprof_choice *choice,
	       struct oprof_encoding *encoding, struct oprof_why *why);

/*
 * Check up to OPROF_COUNTERS_MAX requests as a set, and encode them for @pmu.
 * Those that are unused, or that only other kinds of core in @catalog can
 * count, become OPROF_SOURCE_ABSENT. requests[N] is taken to be counters/N/.
 */
int oprof_encode(const struct oprof_catalog *catalog, const struct oprof_pmu *pmu,
		 const struct oprof_request *requests, unsigned int nr, bool stacks,
		 struct oprof_encoding *encodings, struct oprof_why *why);

/*
 * Give each encoding that needs a counter one of its own, the earlier ones the
 * lowest possible. Returns 0, or else a set of encodings, by index, that have
 * too few counters between them.
 */
__u32 oprof_assign(struct oprof_encoding *encodings, unsigned int nr);

#define OPROF_COUNTERS_TEXT_SIZE	160

/* Writes @counters as a list like "0, 1, fixed0", and returns @text. */
const char *oprof_counters_text(char text[OPROF_COUNTERS_TEXT_SIZE], __u64 counters,
				const char *separator);

/* Is @pattern part of @text, in any letter case and with '_' for '.'? */
bool oprof_name_contains(const char *text, const char *pattern);

/* Is @mask, or with NULL @event as a whole, part of a listing for @pattern? */
bool oprof_is_listed(const struct oprof_event_table *table, const struct oprof_event_def *event,
		     const struct oprof_mask *mask, const char *pattern);

/* Returns how many events were listed. Every name contains the pattern "". */
unsigned int oprof_list(oprof_stream *out, const struct oprof_catalog *catalog,
			const char *pattern);

#endif /* _OPROF_CATALOG_H */
