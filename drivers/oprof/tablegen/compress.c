// SPDX-License-Identifier: GPL-2.0
#include "compress.h"

/* One for each bit of a number. */
#define MEMBERS_MAX 64

/* The members of an event or a mask, and those of the one before. */
struct members {
	__u64 now[MEMBERS_MAX];
	__u64 before[MEMBERS_MAX];
	unsigned int nr;
};

static void put_number(struct pool *bytes, __u64 number)
{
	do {
		__u8 byte = (number & 0x7f) | (number > 0x7f ? 0x80 : 0);

		pool_add(bytes, &byte, 1, 1);
		number >>= 7;
	} while (number);
}

static void put_strings(struct pool *bytes, const struct oprof_event_table *table,
			struct string_pool *shared)
{
	size_t following = 1, size;

	for (size_t at = 1; at < table->strings_size; at += size) {
		__u32 offset = intern(shared, oprof_string(table, at));

		put_number(bytes, offset == following ? 0 : offset);
		size = strlen(oprof_string(table, at)) + 1;
		following = offset + size;
	}
}

static __u64 note_member(void *state, __u64 member)
{
	struct members *members = state;

	members->now[members->nr++] = member;
	return member;
}

static void put_changes(struct pool *bytes, struct members *members)
{
	__u64 changed = 0;

	for (unsigned int i = 0; i < members->nr; i++)
		changed |= (__u64)(members->now[i] != members->before[i]) << i;
	put_number(bytes, changed);

	for (unsigned int i = 0; i < members->nr; i++) {
		if (changed >> i & 1)
			put_number(bytes, members->now[i] ^ members->before[i]);
		members->before[i] = members->now[i];
	}
	members->nr = 0;
}

struct oprof_event_table compress_table(const struct oprof_event_table *table,
					struct string_pool *shared, struct pool *bytes)
{
	struct oprof_event_table compressed = *table;
	struct members of_event = {}, of_mask = {};

	put_number(bytes, table->name);
	put_number(bytes, table->title);
	put_strings(bytes, table, shared);
	for (size_t i = 0; i < table->nr_events; i++) {
		struct oprof_event_def event = table->events[i];

		oprof_code_event(&event, note_member, &of_event);
		put_changes(bytes, &of_event);
	}
	for (size_t i = 0; i < table->nr_masks; i++) {
		struct oprof_mask mask = table->masks[i];

		oprof_code_mask(&mask, note_member, &of_mask);
		put_changes(bytes, &of_mask);
	}

	compressed.events = NULL;
	compressed.masks = NULL;
	compressed.name = intern(shared, oprof_string(table, table->name));
	compressed.title = intern(shared, oprof_string(table, table->title));
	return compressed;
}
