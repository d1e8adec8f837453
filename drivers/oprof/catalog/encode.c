// SPDX-License-Identifier: GPL-2.0
/* The checks that need a whole request, or the whole set of them. */
#include "names.h"
#include "pack.h"
#include "why.h"

static void name_choice(const struct oprof_event_table *table, const struct oprof_choice *choice,
			char name[OPROF_NAME_SIZE])
{
	const char *event = oprof_string(table, choice->event->name);

	if (!choice->mask_in_name)
		snprintf(name, OPROF_NAME_SIZE, "%s", event);
	else if (choice->mask && choice->mask->name)
		snprintf(name, OPROF_NAME_SIZE, "%s.%s", event,
			 oprof_string(table, choice->mask->name));
	else
		snprintf(name, OPROF_NAME_SIZE, "%s.0x%x", event, choice->mask_value);
}

static int check_minimum(const struct oprof_request *request, __u64 minimum, bool stacks,
			 struct oprof_why *why)
{
	if (stacks)
		minimum *= OPROF_STACKS_FACTOR;
	if (!request->count || request->count >= minimum)
		return 0;
	return oprof_invalid(why, "the count %llu is below the minimum for %s%s: use %llu or more",
			     request->count, request->event, stacks ? " with stacks" : "", minimum);
}

static int encode_named(const struct oprof_pmu *pmu, const struct oprof_request *request,
			const struct oprof_choice *choice, bool stacks,
			struct oprof_encoding *encoding, struct oprof_why *why)
{
	name_choice(pmu->table, choice, encoding->name);
	if (oprof_pmu_lacks(pmu, choice->event)) {
		oprof_why_set(why, "this CPU reports that it cannot count %s: choose another event",
			      encoding->name);
		return -EOPNOTSUPP;
	}
	return oprof_pack(pmu, choice, encoding, why) ?:
	       check_minimum(request, choice->event->minimum, stacks, why);
}

static int encode_generic(const struct oprof_request *request, const struct oprof_generic *generic,
			  struct oprof_encoding *encoding, struct oprof_why *why)
{
	snprintf(encoding->name, sizeof(encoding->name), "%s", generic->name);
	encoding->kind = generic->kind;
	encoding->config = generic->config;
	if (generic->kind != OPROF_SOURCE_TIMER)
		return 0;
	return check_minimum(request, OPROF_TIMER_COUNT_MIN, false, why);
}

static int encode_one(const struct oprof_pmu *pmu, const struct oprof_request *request,
		      unsigned int slot, bool stacks, struct oprof_encoding *encoding,
		      struct oprof_why *why)
{
	struct oprof_choice choice;
	__u64 code;
	int err;

	err = oprof_choose(pmu, request, &choice, why);
	if (err)
		return err;

	if (!choice.event && oprof_is_number(request->event, 0, &code)) {
		err = oprof_pack_numbers(pmu, code, choice.mask_value, request->extra, slot,
					 encoding, why);
	} else if (request->extra & OPROF_LEGACY_EXTRA) {
		return oprof_invalid(why,
				     "extra is only for numbers, not for %s: set it to 0",
				     request->event);
	} else if (choice.event) {
		return encode_named(pmu, request, &choice, stacks, encoding, why);
	} else if (choice.mask_value) {
		return oprof_invalid(why, "%s takes no unit mask: leave out the mask %s",
				     request->event, request->unit_mask);
	} else if (choice.generic) {
		return encode_generic(request, choice.generic, encoding, why);
	} else if (oprof_is_raw(request->event, &encoding->config)) {
		encoding->kind = OPROF_SOURCE_RAW;
	}
	snprintf(encoding->name, sizeof(encoding->name), "r%llx", encoding->config);
	return err;
}

static bool is_lacking(int err)
{
	return err == -ENOENT || err == -EOPNOTSUPP;
}

static int encode_or_excuse(const struct oprof_catalog *catalog, const struct oprof_pmu *pmu,
			    const struct oprof_request *request, unsigned int slot, bool stacks,
			    struct oprof_encoding *encoding, struct oprof_why *why)
{
	int err = encode_one(pmu, request, slot, stacks, encoding, why);

	if (!is_lacking(err))
		return err;

	for (unsigned int i = 0; i < catalog->nr && is_lacking(err); i++)
		err = encode_one(&catalog->pmus[i], request, slot, stacks, encoding, why);
	encoding->kind = OPROF_SOURCE_ABSENT;
	encoding->counters = 0;
	return err == -ENOENT ? -EINVAL : err;
}

static bool same_sampling(const struct oprof_request *a, const struct oprof_request *b)
{
	return a->count == b->count && (a->count || a->frequency == b->frequency) &&
	       a->kernel == b->kernel && a->user == b->user;
}

/* Two names for one encoding are two events; a default mask spelled out is not. */
static bool same_event(const struct oprof_encoding *a, const struct oprof_encoding *b)
{
	size_t length = strcspn(a->name, ".");

	return a->kind == b->kind && a->config == b->config && a->config1 == b->config1 &&
	       a->precise == b->precise && length == strcspn(b->name, ".") &&
	       !strncmp(a->name, b->name, length) &&
	       (!a->name[length] || !b->name[length] || !strcmp(a->name, b->name));
}

static int check_duplicates(const struct oprof_request *requests,
			    const struct oprof_encoding *encodings, unsigned int last,
			    struct oprof_why *why)
{
	if (encodings[last].kind == OPROF_SOURCE_ABSENT)
		return 0;
	for (unsigned int i = 0; i < last; i++) {
		if (same_event(&encodings[i], &encodings[last]) &&
		    same_sampling(&requests[i], &requests[last]))
			return oprof_invalid(why, "%s is given twice: drop the duplicate",
					     encodings[last].name);
	}
	return 0;
}

static int check_fit(struct oprof_encoding *encodings, unsigned int nr, struct oprof_why *why)
{
	__u32 culprits = oprof_assign(encodings, nr);
	char text[OPROF_COUNTERS_TEXT_SIZE];
	__u64 counters = 0;

	if (!culprits)
		return 0;

	for (unsigned int i = 0; i < nr; i++) {
		if (!(culprits >> i & 1))
			continue;
		if (counters)
			oprof_why_add(why, "%s%s", culprits >> i > 1 ? ", " : " and ",
				      encodings[i].name);
		else
			oprof_why_set(why, "%s", encodings[i].name);
		counters |= encodings[i].counters;
	}
	oprof_why_add(why, " %s %s: count one of them in another run",
		      counters & (counters - 1) ? "do not fit into counters" : "both need counter",
		      oprof_counters_text(text, counters, ", "));
	return -EINVAL;
}

int oprof_encode(const struct oprof_catalog *catalog, const struct oprof_pmu *pmu,
		 const struct oprof_request *requests, unsigned int nr, bool stacks,
		 struct oprof_encoding *encodings, struct oprof_why *why)
{
	if (nr > OPROF_COUNTERS_MAX)
		return oprof_invalid(why, "at most %d events can be counted at once",
				     OPROF_COUNTERS_MAX);

	memset(encodings, 0, nr * sizeof(*encodings));
	for (unsigned int i = 0; i < nr; i++) {
		const struct oprof_request *request = &requests[i];
		int err;

		if (!request->event[0] || !request->enabled)
			continue;
		if (!request->kernel && !request->user)
			return oprof_invalid(why, "%s has kernel and user both 0: set one to 1",
					     request->event);
		err = encode_or_excuse(catalog, pmu, request, i, stacks, &encodings[i], why) ?:
		      check_duplicates(requests, encodings, i, why);
		if (err)
			return err;
	}
	return check_fit(encodings, nr, why);
}
