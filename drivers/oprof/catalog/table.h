/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An event table as tablegen compiles it. Events and masks hold offsets and
 * indices rather than pointers, so they need no relocations and can be copied
 * out of init memory as they are.
 */
#ifndef _OPROF_CATALOG_TABLE_H
#define _OPROF_CATALOG_TABLE_H

#include "env.h"

/* In a set of counters, Intel's fixed ones come after the general ones. */
#define OPROF_FIRST_FIXED	32
#define OPROF_COUNTER_BITS	64
#define OPROF_ALL_GENERAL	0xffffffffU

/* Where x86's event select register has these. */
#define OPROF_X86_EDGE		0x00040000U
#define OPROF_X86_ANY		0x00200000U
#define OPROF_X86_INV		0x00800000U
#define OPROF_X86_CMASK_SHIFT	24
#define OPROF_X86_CMASK		0xff000000U

struct oprof_mask {
	__u64 config1;
	__u64 counters;		/* 0: the event's hw_counters */
	__u32 name;
	__u32 text;
	__u32 value;
	__u16 code;		/* replaces the event's, if has_code */
	__u8 cmask;
	bool edge:1;
	bool inv:1;
	bool any:1;
	bool precise:1;
	bool has_code:1;
	bool refused:1;		/* text is the reason */
};

enum oprof_mask_type {
	OPROF_MASK_MANDATORY,
	OPROF_MASK_EXCLUSIVE,
	OPROF_MASK_BITMASK,
};

/* The unit masks that an event can take. */
struct oprof_group {
	__u32 first;
	__u32 default_value;
	__u16 nr;
	__u16 default_entry;	/* counted from 1; 0 if the default is a union */
	__u8 type;
	bool default_by_name;
	bool unlisted;		/* the group "zero", which stands for no mask */
};

struct oprof_event_def {
	__u64 counters;		/* as listed */
	__u64 hw_counters;	/* as enforced */
	struct oprof_group group;
	__u32 name;
	__u32 alias;
	__u32 text;
	__u32 ext;
	__u32 code;
	__u32 minimum;
	__u8 filter;		/* counted from 1: a bit of oprof_pmu.missing */
};

/* How a code and a mask become perf_event_attr.config. */
enum oprof_packing {
	OPROF_PACKING_PLAIN,
	OPROF_PACKING_INTEL,
	OPROF_PACKING_AMD,
	OPROF_PACKING_P4,
	OPROF_PACKING_ARM,
	OPROF_PACKING_MIPS,
};

enum oprof_vendor {
	OPROF_VENDOR_UNKNOWN,
	OPROF_VENDOR_INTEL,
	OPROF_VENDOR_AMD,
	OPROF_VENDOR_ARM,
	OPROF_VENDOR_MIPS,
};

/* What sets apart CPUs of one model that need different tables. */
enum oprof_variant {
	OPROF_VARIANT_NONE,
	OPROF_VARIANT_ATOM,
	OPROF_VARIANT_LOWPOWER,
	OPROF_VARIANT_HT,
};

struct oprof_id_range {
	__u16 min;
	__u16 max;
};

struct oprof_match {
	struct oprof_id_range family;
	struct oprof_id_range model;
	struct oprof_id_range stepping;
	__u8 vendor;
	__u8 variant;
};

struct oprof_event_table {
	const struct oprof_event_def *events;
	const struct oprof_mask *masks;
	const struct oprof_match *matches;
	const char *strings;	/* offset 0 is the empty string */
	__u32 nr_events;
	__u32 nr_masks;
	__u32 nr_matches;
	__u32 strings_size;
	__u32 name;
	__u32 title;
	__u8 nr_counters;
	__u8 packing;
};

/* tablegen's output. In the kernel it is gone after init. */
extern const struct oprof_event_table oprof_tables[];
extern const unsigned int oprof_nr_tables;

static inline const char *oprof_string(const struct oprof_event_table *table, __u32 offset)
{
	return table->strings + offset;
}

/* The entry's flags as OPROF_X86_* bits. */
static inline __u32 oprof_mask_extra(const struct oprof_mask *mask)
{
	return (mask->edge ? OPROF_X86_EDGE : 0) | (mask->inv ? OPROF_X86_INV : 0) |
	       (mask->any ? OPROF_X86_ANY : 0) | (__u32)mask->cmask << OPROF_X86_CMASK_SHIFT;
}

/* Does the entry ask for more than its value? */
static inline bool oprof_mask_has_flags(const struct oprof_mask *mask)
{
	return oprof_mask_extra(mask) || mask->config1 || mask->has_code || mask->precise;
}

/* What is left of an array that is being walked. */
struct oprof_cursor {
	const void *next;
	size_t left;
};

static inline struct oprof_cursor oprof_walk_events(const struct oprof_event_table *table)
{
	return (struct oprof_cursor){ table->events, table->nr_events };
}

static inline struct oprof_cursor oprof_walk_masks(const struct oprof_event_table *table,
						   const struct oprof_event_def *event)
{
	return (struct oprof_cursor){ table->masks + event->group.first, event->group.nr };
}

static inline const void *oprof_next(struct oprof_cursor *cursor, size_t size)
{
	const char *item = cursor->next;

	if (!cursor->left)
		return NULL;
	cursor->left--;
	cursor->next = item + size;
	return item;
}

#define oprof_for_each_event(event, table)					\
	for (struct oprof_cursor events_left = oprof_walk_events(table);	\
	     ((event) = oprof_next(&events_left, sizeof(struct oprof_event_def)));)

#define oprof_for_each_mask(mask, table, event)					\
	for (struct oprof_cursor masks_left = oprof_walk_masks(table, event);	\
	     ((mask) = oprof_next(&masks_left, sizeof(struct oprof_mask)));)

#endif /* _OPROF_CATALOG_TABLE_H */
