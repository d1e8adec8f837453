/* SPDX-License-Identifier: GPL-2.0 */
/* Which CPU this is, and which table describes it. */
#ifndef _OPROF_CATALOG_IDENTITY_H
#define _OPROF_CATALOG_IDENTITY_H

#include "table.h"

struct oprof_identity {
	__u64 missing;		/* by filter bit: events that the CPU says it lacks */
	__u16 family;		/* Arm: the implementer; MIPS: the company */
	__u16 model;		/* Arm: the part; MIPS: the processor */
	__u16 stepping;
	__u8 vendor;
	__u8 variant;
	__u8 nr_counters;	/* 0 if the CPU does not say */
	bool hybrid;		/* x86: other cores are of another variant */
};

struct oprof_cpuid {
	__u32 eax, ebx, ecx, edx;
};

void oprof_identify_x86(struct oprof_identity *id, struct oprof_cpuid (*cpuid)(__u32 leaf),
			bool has_sibling);
void oprof_identify_midr(struct oprof_identity *id, __u32 midr);

/* For a CPU that no table matches: it has only the generic events. */
extern const struct oprof_event_table oprof_generic_table;

/* The table that matches most narrowly; among equals, the first. */
const struct oprof_event_table *oprof_match_table(const struct oprof_event_table *tables,
						  unsigned int nr, const struct oprof_identity *id);

#endif /* _OPROF_CATALOG_IDENTITY_H */
