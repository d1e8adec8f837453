// SPDX-License-Identifier: GPL-2.0
#include "identity.h"

/* The first four letters of the vendor's name are enough. */
#define CPUID_GENUINE_INTEL	0x756e6547
#define CPUID_AUTHENTIC_AMD	0x68747541
#define CPUID_HYGON_GENUINE	0x6f677948

#define CPUID_LEAF_FEATURES	0x07
#define CPUID_LEAF_PERFMON	0x0a
#define CPUID_LEAF_CORE_TYPE	0x1a

#define FEATURE_AVX		0x10000000
#define FEATURE_HYBRID		0x8000
#define CORE_TYPE_ATOM		0x20
#define CORE_ID_CRESTMONT	2
#define FAMILY_PENTIUM_4	15
#define MODEL_ICE_LAKE_SERVER	0x6a
#define MODEL_SNOW_RIDGE	0x86
#define MODEL_ARROW_LAKE_H	0xc5

static const char generic_strings[] = "\0generic";

const struct oprof_event_table oprof_generic_table = {
	.strings = generic_strings,
	.strings_size = sizeof(generic_strings),
	.name = 1,
	.title = 1,
	.nr_counters = 4,
};

static void read_signature(struct oprof_identity *id, __u32 signature)
{
	id->family = signature >> 8 & 0xf;
	id->model = signature >> 4 & 0xf;
	id->stepping = signature & 0xf;
	if (id->family >= 6)
		id->model |= signature >> 12 & 0xf0;
	if (id->family == 0xf)
		id->family += signature >> 20 & 0xff;
}

static void read_perfmon(struct oprof_identity *id, struct oprof_cpuid leaf)
{
	unsigned int valid_bits = leaf.eax >> 24;

	if (!(leaf.eax & 0xff))
		return;
	id->nr_counters = leaf.eax >> 8 & 0xff;
	id->missing = valid_bits < 32 ? leaf.ebx & ((1U << valid_bits) - 1) : leaf.ebx;
}

static void read_core_type(struct oprof_identity *id, __u32 core)
{
	if (core >> 24 != CORE_TYPE_ATOM)
		return;
	if (id->model == MODEL_ARROW_LAKE_H && (core & 0xffffff) == CORE_ID_CRESTMONT)
		id->variant = OPROF_VARIANT_LOWPOWER;
	else
		id->variant = OPROF_VARIANT_ATOM;
}

void oprof_identify_x86(struct oprof_identity *id, struct oprof_cpuid (*cpuid)(__u32 leaf),
			bool has_sibling)
{
	struct oprof_cpuid vendor = cpuid(0);

	if (vendor.ebx == CPUID_AUTHENTIC_AMD || vendor.ebx == CPUID_HYGON_GENUINE) {
		id->vendor = OPROF_VENDOR_AMD;
		read_signature(id, cpuid(1).eax);
		return;
	}

	if (vendor.eax >= CPUID_LEAF_PERFMON)
		read_perfmon(id, cpuid(CPUID_LEAF_PERFMON));
	if (vendor.ebx != CPUID_GENUINE_INTEL) {
		/* Others have Intel's architectural events, but not its model numbers. */
		if (id->nr_counters)
			id->vendor = OPROF_VENDOR_INTEL;
		return;
	}

	id->vendor = OPROF_VENDOR_INTEL;
	read_signature(id, cpuid(1).eax);
	/* QEMU's first Icelake-Server models have the number of an Atom, which has no AVX. */
	if (id->family == 6 && id->model == MODEL_SNOW_RIDGE && cpuid(1).ecx & FEATURE_AVX)
		id->model = MODEL_ICE_LAKE_SERVER;
	if (id->family == FAMILY_PENTIUM_4 && has_sibling)
		id->variant = OPROF_VARIANT_HT;
	if (vendor.eax >= CPUID_LEAF_CORE_TYPE && cpuid(CPUID_LEAF_FEATURES).edx & FEATURE_HYBRID) {
		id->hybrid = true;
		/* The perfmon leaf tells only what all kinds of core have in common. */
		id->nr_counters = 0;
		read_core_type(id, cpuid(CPUID_LEAF_CORE_TYPE).eax);
	}
}

void oprof_identify_midr(struct oprof_identity *id, __u32 midr)
{
	id->vendor = OPROF_VENDOR_ARM;
	id->family = midr >> 24;
	id->model = midr >> 4 & 0xfff;
}

static __u64 width_around(struct oprof_id_range range, __u16 value)
{
	return value < range.min || value > range.max ? 0 : range.max - range.min + 1;
}

/* In proportion to how many CPUs @match covers; 0 if @id is not among them. */
static __u64 breadth(const struct oprof_match *match, const struct oprof_identity *id)
{
	if (match->vendor != id->vendor || (match->variant && match->variant != id->variant))
		return 0;
	return width_around(match->family, id->family) * width_around(match->model, id->model) *
	       width_around(match->stepping, id->stepping) * (match->variant ? 1 : 2);
}

const struct oprof_event_table *oprof_match_table(const struct oprof_event_table *tables,
						  unsigned int nr, const struct oprof_identity *id)
{
	const struct oprof_event_table *best = &oprof_generic_table;
	__u64 narrowest = ~0ULL;

	for (unsigned int t = 0; t < nr; t++) {
		for (unsigned int m = 0; m < tables[t].nr_matches; m++) {
			__u64 covered = breadth(&tables[t].matches[m], id);

			if (covered && covered < narrowest) {
				narrowest = covered;
				best = &tables[t];
			}
		}
	}
	return best;
}
