// SPDX-License-Identifier: GPL-2.0
#include "pack.h"
#include "why.h"

#define ARM_CHAIN		0x1e
#define MIPS_ODD_BANK		0x80
#define MIPS_LATER_ODD_BANK	0x400	/* how OProfile's later tables mark it */
#define MIPS_EVEN_COUNTERS	0x55555555
#define P4_EVENT_SHIFT		57
#define P4_MASK_SHIFT		41

struct fields {
	__u64 code;
	__u32 mask;
	__u32 extra;
	bool odd_counter;
};

/* Bits that each layout has room for. */
static const struct {
	__u32 code;
	__u32 mask;
	bool has_extra;
} room[] = {
	[OPROF_PACKING_PLAIN]	= { 0xffffffff },
	/* A wide code carries its own flags. Recent cores have a second mask byte. */
	[OPROF_PACKING_INTEL]	= { 0xffffffff, 0xffff, true },
	[OPROF_PACKING_AMD]	= { 0xfff, 0xff, true },
	[OPROF_PACKING_P4]	= { 0xff, 0xffff },
	[OPROF_PACKING_ARM]	= { 0xffff },
	[OPROF_PACKING_MIPS]	= { MIPS_LATER_ODD_BANK | 0xff },
};

/*
 * A Pentium 4 code is a place in OProfile's list of events, from 1. Linux has
 * a list of its own, enum P4_EVENTS.
 */
#define P4_NONE 0xff
static const __u8 p4_linux_events[] = {
	P4_NONE, 41, 42,  0,  1,  2,  3,  4,
	 5,  6,  7,  8,  9, 10, 11, 12,
	13, 14, 43, 15, 16, 17, 18, 19,
	20, 21, 22, P4_NONE, 44, 24, 25, 26,
	P4_NONE, P4_NONE, P4_NONE, 38, 39, 40, 27, 28,
};

static int pack(enum oprof_packing packing, const struct fields *f, __u64 *config,
		struct oprof_why *why)
{
	if (f->code & ~(__u64)room[packing].code)
		return oprof_invalid(why, "the event code 0x%llx is too wide for this CPU",
				     f->code);
	if (f->mask & ~room[packing].mask)
		return oprof_invalid(why, "this CPU has no room for the unit mask 0x%x", f->mask);
	if (f->extra && !room[packing].has_extra)
		return oprof_invalid(why, "this CPU has no edge, inv or cmask: set extra to 0");

	*config = f->code;
	switch (packing) {
	case OPROF_PACKING_PLAIN:
		break;
	case OPROF_PACKING_INTEL:
		*config |= (f->mask & 0xff) << 8 | f->extra | (__u64)(f->mask >> 8) << 40;
		break;
	case OPROF_PACKING_AMD:
		*config = (f->code & 0xff) | f->mask << 8 | f->extra | (f->code & 0xf00) << 24;
		break;
	case OPROF_PACKING_P4:
		if (f->code >= ARRAY_SIZE(p4_linux_events) || p4_linux_events[f->code] == P4_NONE)
			return oprof_invalid(why, "Linux's Pentium 4 driver has no event 0x%llx",
					     f->code);
		*config = (__u64)p4_linux_events[f->code] << P4_EVENT_SHIFT |
			  (__u64)f->mask << P4_MASK_SHIFT;
		break;
	case OPROF_PACKING_ARM:
		if (f->code == ARM_CHAIN)
			return oprof_invalid(why, "0x1e (CHAIN) only joins two counters");
		break;
	case OPROF_PACKING_MIPS:
		if (f->odd_counter || f->code & MIPS_LATER_ODD_BANK)
			*config = (f->code & 0xff) | MIPS_ODD_BANK;
		break;
	}
	return 0;
}

int oprof_pack(const struct oprof_pmu *pmu, const struct oprof_choice *choice,
	       struct oprof_encoding *encoding, struct oprof_why *why)
{
	static const struct oprof_mask no_flags;
	const struct oprof_mask *mask = choice->mask ?: &no_flags;
	const struct oprof_event_def *event = choice->event;
	__u64 counters = mask->counters ?: event->hw_counters;
	struct fields fields = {
		.code = mask->has_code ? mask->code : event->code,
		.mask = choice->mask_value,
		.extra = oprof_mask_extra(mask),
		.odd_counter = !(counters & MIPS_EVEN_COUNTERS),
	};

	if (event->ext)
		return oprof_invalid(why, "%s needs the facility %s, which oprof does not drive",
				     oprof_string(pmu->table, event->name),
				     oprof_string(pmu->table, event->ext));
	encoding->kind = OPROF_SOURCE_RAW;
	encoding->config1 = mask->config1;
	encoding->precise = mask->precise;
	encoding->counters = oprof_pmu_counters(pmu, counters);
	return pack(pmu->table->packing, &fields, &encoding->config, why);
}

/* On MIPS a number means one event on even counters and another on odd ones. */
static bool same_on_all_counters(const struct oprof_event_table *table, __u64 code)
{
	const struct oprof_event_def *event;

	oprof_for_each_event(event, table) {
		if (event->code == code && (event->hw_counters & 3) == 3)
			return true;
	}
	return false;
}

int oprof_pack_numbers(const struct oprof_pmu *pmu, __u64 code, __u32 mask, __u32 extra,
		       unsigned int slot, struct oprof_encoding *encoding, struct oprof_why *why)
{
	const struct oprof_event_table *table = pmu->table;
	struct fields fields = {
		.code = code,
		.mask = mask,
		.extra = extra & OPROF_LEGACY_EXTRA,
		.odd_counter = slot % 2 && !same_on_all_counters(table, code),
	};

	if (table->packing == OPROF_PACKING_INTEL && mask > 0xff)
		return oprof_invalid(why, "the unit mask 0x%x is wider than a byte: use rHEX",
				     mask);
	encoding->kind = OPROF_SOURCE_RAW;
	return pack(table->packing, &fields, &encoding->config, why);
}
