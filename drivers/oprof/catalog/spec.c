// SPDX-License-Identifier: GPL-2.0
/* Reading NAME[:count[:mask[:kernel[:user]]]] into a request. */
#include "names.h"
#include "why.h"

#define SPEC_SYNTAX "NAME:count:mask:kernel:user"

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

static int check_event_name(const struct oprof_catalog *catalog, const char *name,
			    struct oprof_why *why)
{
	struct oprof_choice choice;

	if (!*name)
		return oprof_invalid(why, "no event is named: write a name, a number or none");
	for (unsigned int i = catalog->nr; i--;) {
		int err = oprof_find_event(catalog->pmus[i].table, name, &choice, why);

		if (err != -ENOENT)
			return err;
	}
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

static int read_field(const struct oprof_catalog *catalog, unsigned int position,
		      const char *field, struct oprof_request *request, struct oprof_why *why)
{
	switch (position) {
	case 0:
		memcpy(request->event, field, strlen(field) + 1);
		return check_event_name(catalog, field, why);
	case 1:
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
		err = read_field(catalog, position, cursor.field, &changed, why);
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
