// SPDX-License-Identifier: GPL-2.0
/*
 * AMD's core counters, after volume 2 of its manual: four, or six from family 15h on, of
 * which the first four keep their old addresses too. No register tells of an overflow.
 */
#include "qemu/osdep.h"

#include "x86.h"

#define COUNTER_WIDTH		48
#define NR_LEGACY		4
#define NR_EXTENDED		6
#define LEGACY_EVTSEL0		0xc0010000
#define LEGACY_COUNTER0		0xc0010004
/* Selects and counters alternate. */
#define EXTENDED_EVTSEL0	0xc0010200

#define EVTSEL_GUEST_ONLY	BIT_ULL(40)
#define EVTSEL_HOST_ONLY	BIT_ULL(41)
#define MERGE_EVENT		0xfff

static bool is_extended(const struct perfmon *pmu)
{
	return pmu->family >= 0x15;
}

static void amd_reset(struct perfmon *pmu)
{
	pmu->nr_general = is_extended(pmu) ? NR_EXTENDED : NR_LEGACY;
	pmu->bank->value_mask = MAKE_64BIT_MASK(0, COUNTER_WIDTH);
}

static void amd_cpuid(const struct perfmon *pmu, uint32_t leaf, struct cpuid *regs)
{
	if (leaf == 0x80000001 && is_extended(pmu))
		regs->ecx |= CPUID_EXT3_PERFCORE;
}

static uint64_t *amd_find(struct perfmon *pmu, uint32_t msr)
{
	uint32_t index = (msr - EXTENDED_EVTSEL0) / 2;

	if (msr - LEGACY_EVTSEL0 < NR_LEGACY)
		return &pmu->regs.control[msr - LEGACY_EVTSEL0];
	if (msr - LEGACY_COUNTER0 < NR_LEGACY)
		return &pmu->bank->counters[msr - LEGACY_COUNTER0].value;
	if (!is_extended(pmu) || index >= NR_EXTENDED)
		return NULL;
	return msr % 2 ? &pmu->bank->counters[index].value : &pmu->regs.control[index];
}

static uint32_t amd_counter_msr(const struct perfmon *pmu, uint32_t index)
{
	if (index >= pmu->nr_general)
		return 0;
	return is_extended(pmu) ? EXTENDED_EVTSEL0 + 2 * index + 1 : LEGACY_COUNTER0 + index;
}

static enum bank_event event_of(uint64_t evtsel)
{
	uint64_t code = extract64(evtsel, 0, 8) | extract64(evtsel, 32, 4) << 8;

	if (code == MERGE_EVENT || (evtsel & EVTSEL_GUEST_ONLY && !(evtsel & EVTSEL_HOST_ONLY)))
		return EVENT_NONE;
	if (evtsel & (EVTSEL_EDGE | EVTSEL_CMASK))
		return EVENT_OTHER;

	switch (code) {
	case 0x76:
		return EVENT_CYCLES;
	case 0xc0:
		return EVENT_INSTRUCTIONS;
	case 0xc2:
		return EVENT_BRANCHES;
	default:
		return EVENT_OTHER;
	}
}

static void amd_decode(struct perfmon *pmu)
{
	for (unsigned int i = 0; i < pmu->nr_general; i++) {
		pmu->bank->counters[i].event = event_of(pmu->regs.control[i]);
		pmu->bank->counters[i].modes = evtsel_modes(pmu->regs.control[i]);
	}
}

static bool amd_overflow(struct perfmon *pmu, uint32_t counters)
{
	for (; counters; counters &= counters - 1) {
		if (pmu->regs.control[ctz32(counters)] & EVTSEL_INT)
			return true;
	}
	return false;
}

const struct x86_model amd_model = {
	.reset = amd_reset,
	.cpuid = amd_cpuid,
	.find = amd_find,
	.counter_msr = amd_counter_msr,
	.decode = amd_decode,
	.overflow = amd_overflow,
};
