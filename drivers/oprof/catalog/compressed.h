/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The tables as tablegen compiles them. A kernel carries dozens and uses one or
 * two, so they are kept compressed. Such a table has no events or masks, and its
 * strings are a pool that all share, but its name, title and matches can be read.
 *
 * The rest is a run of ULEB128 numbers, which depend on no machine's layout:
 *
 * 1. The offsets of the name and the title, among the table's own strings.
 * 2. For each of those but the empty one, its offset in the pool. 0 means the
 *    string there that comes after the last one.
 * 3. For each event, and then each mask: a bit for each member, set if it is not
 *    as in the one before; then each such member, XORed with what it was.
 */
#ifndef _OPROF_CATALOG_COMPRESSED_H
#define _OPROF_CATALOG_COMPRESSED_H

#include "table.h"

/* In the kernel they are gone after init. */
extern const struct oprof_event_table oprof_tables[];
extern const unsigned int oprof_nr_tables;

size_t oprof_expanded_size(const struct oprof_event_table *table);
/* @memory is zeroed, and of that size. The result is at its start, and has no matches. */
const struct oprof_event_table *oprof_expand(const struct oprof_event_table *table, void *memory);

/*
 * These pass each member through @code, so that compressing and expanding agree
 * on the order. Those that change most often come first, for a short set of bits.
 */
static inline void oprof_code_event(struct oprof_event_def *event,
				    __u64 (*code)(void *state, __u64 member), void *state)
{
	event->name = code(state, event->name);
	event->text = code(state, event->text);
	event->code = code(state, event->code);
	event->group.first = code(state, event->group.first);
	event->group.nr = code(state, event->group.nr);
	event->group.default_value = code(state, event->group.default_value);
	event->filter = code(state, event->filter);
	event->minimum = code(state, event->minimum);
	event->counters = code(state, event->counters);
	event->hw_counters = code(state, event->hw_counters);
	event->group.default_entry = code(state, event->group.default_entry);
	event->group.type = code(state, event->group.type);
	event->group.default_by_name = code(state, event->group.default_by_name);
	event->group.unlisted = code(state, event->group.unlisted);
	event->alias = code(state, event->alias);
	event->ext = code(state, event->ext);
}

static inline void oprof_code_mask(struct oprof_mask *mask,
				   __u64 (*code)(void *state, __u64 member), void *state)
{
	mask->name = code(state, mask->name);
	mask->text = code(state, mask->text);
	mask->value = code(state, mask->value);
	mask->config1 = code(state, mask->config1);
	mask->cmask = code(state, mask->cmask);
	mask->counters = code(state, mask->counters);
	mask->precise = code(state, mask->precise);
	mask->code = code(state, mask->code);
	mask->has_code = code(state, mask->has_code);
	mask->edge = code(state, mask->edge);
	mask->inv = code(state, mask->inv);
	mask->any = code(state, mask->any);
	mask->refused = code(state, mask->refused);
}

#endif /* _OPROF_CATALOG_COMPRESSED_H */
