// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "recording/fields.h"
#include "recording/profile.h"
#include "util/alloc.h"
#include "util/options.h"

#define SYSTEM(member, type)	{ #member, type, offsetof(struct profile_system, member) }
#define EVENT(member, type)	{ #member, type, offsetof(struct profile_event, member) }

const struct field system_fields[] = {
	SYSTEM(release, FIELD_TEXT),
	SYSTEM(machine, FIELD_TEXT),
	SYSTEM(hostname, FIELD_TEXT),
	SYSTEM(cpu_type, FIELD_TEXT),
	SYSTEM(command, FIELD_TEXT),
	SYSTEM(scope, FIELD_TEXT),
	SYSTEM(call_graph, FIELD_TEXT),
	SYSTEM(vmlinux, FIELD_TEXT),
	SYSTEM(separation, FIELD_TEXT),
	SYSTEM(backtrace_depth, FIELD_NUMBER),
	SYSTEM(user_stack_size, FIELD_NUMBER),
	SYSTEM(nr_cpus, FIELD_NUMBER),
	SYSTEM(start_time, FIELD_NUMBER),
	SYSTEM(duration, FIELD_TOTAL),
	SYSTEM(serial, FIELD_NUMBER),
	SYSTEM(stops, FIELD_TOTAL),
	{}
};

const struct field event_fields[] = {
	EVENT(name, FIELD_TEXT),
	EVENT(source, FIELD_TEXT),
	EVENT(note, FIELD_TEXT),
	EVENT(not_counting, FIELD_TEXT),
	EVENT(silent, FIELD_TEXT),
	EVENT(config, FIELD_NUMBER),
	EVENT(config1, FIELD_NUMBER),
	EVENT(precise, FIELD_NUMBER),
	EVENT(count, FIELD_NUMBER),
	EVENT(frequency, FIELD_NUMBER),
	EVENT(kernel, FIELD_NUMBER),
	EVENT(user, FIELD_NUMBER),
	EVENT(events, FIELD_TOTAL),
	EVENT(samples, FIELD_TOTAL),
	EVENT(weight, FIELD_TOTAL),
	EVENT(time_enabled, FIELD_TOTAL),
	EVENT(time_running, FIELD_TOTAL),
	EVENT(throttled, FIELD_TOTAL),
	{}
};

static void set_text(char **text, const char *value)
{
	free(*text);
	*text = xstrdup(value);
}

void fields_set(const struct field *fields, void *object, const char *name, const char *value)
{
	u64 number;

	for (const struct field *field = fields; field->name; field++) {
		if (strcmp(field->name, name) != 0)
			continue;
		if (field->type == FIELD_TEXT)
			set_text(field_text(field, object), value);
		else if (parse_u64(value, &number))
			*field_number(field, object) = number;
		return;
	}
}

void fields_merge(const struct field *fields, void *sum, const void *part)
{
	for (const struct field *field = fields; field->name; field++) {
		if (field->type == FIELD_TEXT) {
			char **known = field_text(field, sum);
			const char *text = *field_text(field, part);

			/* A later input's "not_counting: 3" must not hide behind "none". */
			if (text && (!*known || !strcmp(*known, "none")))
				set_text(known, text);
		} else if (field->type == FIELD_TOTAL || !*field_number(field, sum)) {
			*field_number(field, sum) += *field_number(field, part);
		}
	}
}

void fields_free(const struct field *fields, void *object)
{
	for (const struct field *field = fields; field->name; field++) {
		if (field->type == FIELD_TEXT) {
			free(*field_text(field, object));
			*field_text(field, object) = NULL;
		}
	}
}
