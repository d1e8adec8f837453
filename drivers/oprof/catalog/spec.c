// SPDX-License-Identifier: GPL-2.0
/* Reading NAME[:count[:mask[:kernel[:user]]]], or perf's NAME:letters, into a request. */
#include "names.h"
#include "why.h"

#define SPEC_SYNTAX "NAME:count:mask:kernel:user"
#define PERF_LETTERS "ukhIGHpPSDWeb"

/* The unread part of a spec; @next is NULL after the last field. */
struct cursor {
	const char *next;
	char field[OPROF_NAME_SIZE];
};

/* Only printable fields get past this, so refusals can quote them. */
static int next_field(struct cursor *cursor, struct oprof_why *why)
{
	const char *start = cursor->next;
	size_t length = strcspn(start, ":");

	cursor->next = start[length] ? start + length + 1 : NULL;
	while (length && isspace((unsigned char)start[length - 1]))
		length--;
	for (; length && isspace((unsigned char)*start); length--)
		start++;

	if (length >= sizeof(cursor->field))
		return oprof_invalid(why, "a name or number has at most %d characters",
				     OPROF_NAME_SIZE - 1);
	for (size_t i = 0; i < length; i++) {
		unsigned char c = start[i];

		if (c < ' ' || c > '~')
			return oprof_invalid(why, "no name or number contains the byte 0x%02x", c);
	}
	memcpy(cursor->field, start, length);
	cursor->field[length] = '\0';
	return 0;
}

/* A CPU's own event of that name comes before perf's. */
static int read_name(const struct oprof_catalog *catalog, const struct cursor *cursor,
		     struct oprof_request *request, struct oprof_why *why)
{
	const char *name = cursor->field, *synonym = oprof_perf_synonym(name);
	struct oprof_choice choice;

	if (!*name)
		return oprof_invalid(why, "no event is named: write a name, a number or none");
	memcpy(request->event, name, strlen(name) + 1);
	for (unsigned int i = catalog->nr; i--;) {
		int err = oprof_find_event(catalog->pmus[i].table, name, &choice, why);

		if (err != -ENOENT)
			return err;
	}
	if (synonym) {
		memcpy(request->event, synonym, strlen(synonym) + 1);
		return 0;
	}
	if (!oprof_explain_perf_event(name, cursor->next, why))
		oprof_suggest(catalog, name, why);
	return -EINVAL;
}

static bool any_event_has_mask(const struct oprof_catalog *catalog, const char *name)
{
	const struct oprof_event_def *event;

	for (unsigned int i = 0; i < catalog->nr; i++) {
		oprof_for_each_event(event, catalog->pmus[i].table) {
			if (oprof_find_mask(catalog->pmus[i].table, event, name))
				return true;
		}
	}
	return false;
}

static int read_mask(const struct oprof_catalog *catalog, const char *field,
		     struct oprof_request *request, struct oprof_why *why)
{
	__u64 value;

	if (!*field || !strcmp(field, "default")) {
		request->unit_mask[0] = '\0';
		return 0;
	}
	if (oprof_is_number(field, 0, &value)) {
		if (value >> 32)
			return oprof_invalid(why, "the unit mask %s is wider than 32 bits", field);
	} else if (!any_event_has_mask(catalog, field)) {
		return oprof_invalid(why, "the unit mask %s is neither a number nor a mask's name",
				     field);
	}
	memcpy(request->unit_mask, field, strlen(field) + 1);
	return 0;
}

static int read_count(const char *field, __u64 *count, struct oprof_why *why)
{
	*count = 0;
	/* perf_event keeps the top bit of a period for itself. */
	if (*field && (!oprof_is_number(field, 0, count) || *count >> 63))
		return oprof_invalid(why, "the count %s is not a number below 2^63; write %s",
				     field, SPEC_SYNTAX);
	return 0;
}

static int read_flag(const char *field, const char *what, bool *flag, struct oprof_why *why)
{
	__u64 value = 1;

	if (*field && (!oprof_is_number(field, 0, &value) || value > 1))
		return oprof_invalid(why, "%s is 0 or 1, not %s; write %s", what, field,
				     SPEC_SYNTAX);
	*flag = value;
	return 0;
}

/* A table may have a mask twice, the precise one under a longer name. */
static bool take_precise_mask(const struct oprof_pmu *pmu, struct oprof_request *request,
			      struct oprof_why *why)
{
	static const char *const suffixes[] = { "_pebs", "_ps" };
	const struct oprof_event_table *table = pmu->table;
	struct oprof_choice choice;
	char name[OPROF_NAME_SIZE];

	if (oprof_choose(pmu, request, &choice, why) || !choice.mask)
		return false;
	for (size_t i = 0; !choice.mask->precise && i < ARRAY_SIZE(suffixes); i++) {
		const struct oprof_mask *twin;

		snprintf(name, sizeof(name), "%s%s", oprof_string(table, choice.mask->name),
			 suffixes[i]);
		twin = oprof_find_mask(table, choice.event, name);
		if (!twin || !twin->precise)
			continue;
		snprintf(request->event, sizeof(request->event), "%s.%s",
			 oprof_string(table, choice.event->name), oprof_string(table, twin->name));
		request->unit_mask[0] = '\0';
		return true;
	}
	return choice.mask->precise;
}

/* Precision belongs to a mask here. "p" insists on it, and "P" takes what there is. */
static int read_letters(const struct oprof_catalog *catalog, const struct cursor *cursor,
			struct oprof_request *request, struct oprof_why *why)
{
	const char *letters = cursor->field, *other = letters + strspn(letters, "ukpPHD");
	bool precise = false;

	if (cursor->next)
		return oprof_invalid(why, "nothing may follow :%s; with a count, write %s", letters,
				     SPEC_SYNTAX);
	if (*other)
		return oprof_invalid(why, "there is no modifier %c: write :u, :k or :pp", *other);
	for (unsigned int i = 0; strpbrk(letters, "pP") && !precise && i < catalog->nr; i++)
		precise = take_precise_mask(&catalog->pmus[i], request, why);
	if (strchr(letters, 'p') && !precise)
		return oprof_invalid(why,
				     "%s is not sampled precisely: leave out the p, or choose a mask that 'oprof list' marks (precise)",
				     request->event);
	if (strpbrk(letters, "uk")) {
		request->kernel = strchr(letters, 'k');
		request->user = strchr(letters, 'u');
	}
	return 0;
}

static int read_field(const struct oprof_catalog *catalog, unsigned int position,
		      const struct cursor *cursor, struct oprof_request *request,
		      struct oprof_why *why)
{
	const char *field = cursor->field;

	switch (position) {
	case 0:
		return read_name(catalog, cursor, request, why);
	case 1:
		if (*field && !field[strspn(field, PERF_LETTERS)])
			return read_letters(catalog, cursor, request, why);
		if (strchr(field, ',') && !isdigit((unsigned char)*field))
			return oprof_invalid(why, OPROF_ONE_EVENT);
		return read_count(field, &request->count, why);
	case 2:
		return read_mask(catalog, field, request, why);
	case 3:
		return read_flag(field, "kernel", &request->kernel, why);
	case 4:
		return read_flag(field, "user", &request->user, why);
	default:
		return oprof_invalid(why, "too many fields; write %s", SPEC_SYNTAX);
	}
}

int oprof_set_event(const struct oprof_catalog *catalog, struct oprof_request *request,
		    const char *spec, struct oprof_why *why)
{
	static const struct oprof_request initial = OPROF_REQUEST_INIT;
	struct oprof_request changed = *request;
	struct cursor cursor = { .next = spec };

	for (unsigned int position = 0; cursor.next; position++) {
		int err = next_field(&cursor, why);

		if (err)
			return err;
		if (!position && !cursor.next && !strcmp(cursor.field, "none")) {
			*request = initial;
			return 0;
		}
		err = read_field(catalog, position, &cursor, &changed, why);
		if (err)
			return err;
	}
	*request = changed;
	return 0;
}

int oprof_set_unit_mask(const struct oprof_catalog *catalog, struct oprof_request *request,
			const char *text, struct oprof_why *why)
{
	struct cursor cursor = { .next = text };
	int err = next_field(&cursor, why);

	if (err)
		return err;
	if (cursor.next || !*cursor.field)
		return oprof_invalid(why, "a unit mask is one number, one name, or default");
	return read_mask(catalog, cursor.field, request, why);
}
