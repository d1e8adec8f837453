/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The members of struct profile_system and struct profile_event by name, as
 * status files, text profiles and recordings all spell them.
 */
#ifndef OPROF_RECORDING_FIELDS_H
#define OPROF_RECORDING_FIELDS_H

#include "util/base.h"

enum field_type {
	FIELD_TEXT,
	FIELD_NUMBER,
	FIELD_TOTAL,	/* a number that adds up over inputs */
};

struct field {
	const char *name;
	enum field_type type;
	size_t offset;
};

/* Each ends with a NULL name. */
extern const struct field system_fields[];
extern const struct field event_fields[];

static inline char **field_text(const struct field *field, const void *object)
{
	return (char **)((const char *)object + field->offset);
}

static inline u64 *field_number(const struct field *field, const void *object)
{
	return (u64 *)((const char *)object + field->offset);
}

/* Unknown names, and numbers that are not numbers, are ignored. */
void fields_set(const struct field *fields, void *object, const char *name, const char *value);
/* Add up the totals, and copy the rest where @sum has nothing yet. */
void fields_merge(const struct field *fields, void *sum, const void *part);
void fields_free(const struct field *fields, void *object);

#endif
