// SPDX-License-Identifier: GPL-2.0
/* The input is the build's own, so it is not checked. */
#include "compressed.h"

struct expander {
	const __u8 *next;
	__u64 changed;	/* from bit 0, the members that are still to come */
};

/* A table and its arrays are one block. */
struct expanded {
	struct oprof_event_table table;
	struct oprof_event_def events[];
};

static __u64 take_number(struct expander *in)
{
	unsigned int shift = 0;
	__u64 number = 0;

	do {
		number |= (__u64)(*in->next & 0x7f) << shift;
		shift += 7;
	} while (*in->next++ & 0x80);
	return number;
}

static __u64 take_member(void *state, __u64 before)
{
	struct expander *in = state;
	bool changed = in->changed & 1;

	in->changed >>= 1;
	return changed ? before ^ take_number(in) : before;
}

static void take_strings(struct expander *in, const struct oprof_event_table *table, char *strings)
{
	size_t offset = 0, size = 1;

	for (size_t used = size; used < table->strings_size; used += size) {
		offset = take_number(in) ?: offset + size;
		size = strlen(oprof_string(table, offset)) + 1;
		memcpy(strings + used, oprof_string(table, offset), size);
	}
}

size_t oprof_expanded_size(const struct oprof_event_table *table)
{
	return sizeof(struct expanded) + table->nr_events * sizeof(*table->events) +
	       table->nr_masks * sizeof(*table->masks) + table->strings_size;
}

const struct oprof_event_table *oprof_expand(const struct oprof_event_table *table, void *memory)
{
	struct expander in = { .next = table->compressed };
	struct expanded *out = memory;
	struct oprof_mask *masks = (void *)(out->events + table->nr_events);
	char *strings = (void *)(masks + table->nr_masks);
	struct oprof_event_def event = {};
	struct oprof_mask mask = {};

	out->table = *table;
	/* The generic table, which has nothing to expand. */
	if (!table->compressed)
		return &out->table;

	out->table.name = take_number(&in);
	out->table.title = take_number(&in);
	take_strings(&in, table, strings);
	for (unsigned int i = 0; i < table->nr_events; i++) {
		in.changed = take_number(&in);
		oprof_code_event(&event, take_member, &in);
		out->events[i] = event;
	}
	for (unsigned int i = 0; i < table->nr_masks; i++) {
		in.changed = take_number(&in);
		oprof_code_mask(&mask, take_member, &in);
		masks[i] = mask;
	}

	out->table.events = out->events;
	out->table.masks = masks;
	out->table.strings = strings;
	out->table.matches = NULL;
	out->table.nr_matches = 0;
	out->table.compressed = NULL;
	return &out->table;
}
