// SPDX-License-Identifier: GPL-2.0
/*
 * Intel's architectural performance monitoring, after volume 3B of its manual. A Core 2
 * has version 2, with two general counters of 40 bits. Any other CPU of family 6 gets a
 * Broadwell's version 3: four of 48 bits, which can be written in full.
 */
#include "qemu/osdep.h"

#include "x86.h"

#define IA32_PMC0		0xc1
#define IA32_PERFEVTSEL0	0x186
#define OFFCORE_RSP0		0x1a6
#define IA32_FIXED_CTR0		0x309
#define IA32_PERF_CAPABILITIES	0x345
#define IA32_FIXED_CTR_CTRL	0x38d
#define IA32_GLOBAL_STATUS	0x38e
#define IA32_GLOBAL_CTRL	0x38f
#define IA32_GLOBAL_OVF_CTRL	0x390
#define IA32_A_PMC0		0x4c1

#define FULL_WIDTH_WRITES	BIT_ULL(13)
#define NR_ARCHITECTURAL_EVENTS	7
#define RDPMC_FIXED		BIT(30)

#define NR_FIXED		3
/* Where the fixed counters are in the bank, and in the global registers. */
#define FIRST_FIXED		8
#define FIRST_FIXED_BIT		32
/* Each has four bits of IA32_FIXED_CTR_CTRL. */
#define FIXED_OS		BIT(0)
#define FIXED_USR		BIT(1)
#define FIXED_PMI		BIT(3)

static bool is_core2(const struct perfmon *pmu)
{
	unsigned int model = pmu->model_number;

	return model == 0x0f || model == 0x16 || model == 0x17 || model == 0x1d;
}

static unsigned int counter_width(const struct perfmon *pmu)
{
	return is_core2(pmu) ? 40 : 48;
}

static void intel_reset(struct perfmon *pmu)
{
	pmu->nr_general = is_core2(pmu) ? 2 : 4;
	pmu->bank->value_mask = MAKE_64BIT_MASK(0, counter_width(pmu));
	pmu->regs.global_control = MAKE_64BIT_MASK(0, pmu->nr_general);
}

static void intel_cpuid(const struct perfmon *pmu, uint32_t leaf, struct cpuid *regs)
{
	if (leaf == 1)
		regs->ecx |= CPUID_EXT_PDCM;
	if (leaf == 0xa)
		*regs = (struct cpuid){
			.eax = NR_ARCHITECTURAL_EVENTS << 24 | counter_width(pmu) << 16 |
			       pmu->nr_general << 8 | (is_core2(pmu) ? 2 : 3),
			.edx = counter_width(pmu) << 5 | NR_FIXED,
		};
}

static uint64_t *intel_find(struct perfmon *pmu, uint32_t msr)
{
	struct bank_counter *counters = pmu->bank->counters;

	if (msr - IA32_PMC0 < pmu->nr_general)
		return &counters[msr - IA32_PMC0].value;
	if (msr - IA32_A_PMC0 < pmu->nr_general && !is_core2(pmu))
		return &counters[msr - IA32_A_PMC0].value;
	if (msr - IA32_FIXED_CTR0 < NR_FIXED)
		return &counters[FIRST_FIXED + msr - IA32_FIXED_CTR0].value;
	if (msr - IA32_PERFEVTSEL0 < pmu->nr_general)
		return &pmu->regs.control[msr - IA32_PERFEVTSEL0];
	if (msr - OFFCORE_RSP0 < ARRAY_SIZE(pmu->regs.offcore) && !is_core2(pmu))
		return &pmu->regs.offcore[msr - OFFCORE_RSP0];

	switch (msr) {
	case IA32_FIXED_CTR_CTRL:
		return &pmu->regs.fixed_control;
	case IA32_GLOBAL_CTRL:
		return &pmu->regs.global_control;
	case IA32_GLOBAL_STATUS:
	case IA32_GLOBAL_OVF_CTRL:
		return &pmu->regs.global_status;
	default:
		return NULL;
	}
}

static bool intel_read(struct perfmon *pmu, uint32_t msr, uint64_t *value)
{
	*value = msr == IA32_PERF_CAPABILITIES && !is_core2(pmu) ? FULL_WIDTH_WRITES : 0;
	return msr == IA32_PERF_CAPABILITIES || msr == IA32_GLOBAL_OVF_CTRL;
}

static bool intel_write(struct perfmon *pmu, uint32_t msr, uint64_t value)
{
	if (msr - IA32_PMC0 < pmu->nr_general)
		pmu->bank->counters[msr - IA32_PMC0].value = sextract64(value, 0, 32);
	else if (msr == IA32_GLOBAL_OVF_CTRL)
		pmu->regs.global_status &= ~value;
	else
		return msr == IA32_GLOBAL_STATUS;
	return true;
}

static uint32_t intel_counter_msr(const struct perfmon *pmu, uint32_t index)
{
	if (index - RDPMC_FIXED < NR_FIXED)
		return IA32_FIXED_CTR0 + index - RDPMC_FIXED;
	return index < pmu->nr_general ? IA32_PMC0 + index : 0;
}

static enum bank_event event_of(uint64_t evtsel)
{
	if (!extract64(evtsel, 0, 8))
		return EVENT_NONE;
	if (evtsel & (EVTSEL_EDGE | EVTSEL_CMASK))
		return EVENT_OTHER;

	switch (extract64(evtsel, 0, 16)) {
	case 0x003c:
		return EVENT_CYCLES;
	case 0x00c0:
		return EVENT_INSTRUCTIONS;
	case 0x00c4:
		return EVENT_BRANCHES;
	default:
		return EVENT_OTHER;
	}
}

static unsigned int fixed_control(const struct perfmon *pmu, unsigned int index)
{
	return pmu->regs.fixed_control >> 4 * index & 0xf;
}

static void intel_decode(struct perfmon *pmu)
{
	uint64_t enabled = pmu->regs.global_control;

	for (unsigned int i = 0; i < pmu->nr_general; i++) {
		struct bank_counter *counter = &pmu->bank->counters[i];

		counter->event = enabled & BIT_ULL(i) ? event_of(pmu->regs.control[i]) : EVENT_NONE;
		counter->modes = evtsel_modes(pmu->regs.control[i]);
	}
	for (unsigned int i = 0; i < NR_FIXED; i++) {
		struct bank_counter *counter = &pmu->bank->counters[FIRST_FIXED + i];
		unsigned int control = fixed_control(pmu, i);

		/* The third counts reference cycles, and this CPU has one speed. */
		counter->event = !(enabled & BIT_ULL(FIRST_FIXED_BIT + i)) ? EVENT_NONE :
				 i ? EVENT_CYCLES : EVENT_INSTRUCTIONS;
		counter->modes = modes_from(control & FIXED_OS, control & FIXED_USR);
	}
}

static bool intel_overflow(struct perfmon *pmu, uint32_t counters)
{
	bool interrupt = false;

	for (; counters; counters &= counters - 1) {
		unsigned int i = ctz32(counters);

		if (i < FIRST_FIXED) {
			pmu->regs.global_status |= BIT_ULL(i);
			interrupt |= !!(pmu->regs.control[i] & EVTSEL_INT);
		} else {
			pmu->regs.global_status |= BIT_ULL(FIRST_FIXED_BIT + i - FIRST_FIXED);
			interrupt |= !!(fixed_control(pmu, i - FIRST_FIXED) & FIXED_PMI);
		}
	}
	return interrupt;
}

const struct x86_model intel_model = {
	.reset = intel_reset,
	.cpuid = intel_cpuid,
	.find = intel_find,
	.read = intel_read,
	.write = intel_write,
	.counter_msr = intel_counter_msr,
	.decode = intel_decode,
	.overflow = intel_overflow,
	.masks_lvt = true,
};
