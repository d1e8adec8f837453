/* SPDX-License-Identifier: GPL-2.0 */
/* What the three x86 models share. */
#ifndef PERFMON_X86_H
#define PERFMON_X86_H

#include "cpu.h"

#include "bank.h"

/* The event select register of Intel's architectural counters, and of AMD's. */
#define EVTSEL_USR		BIT_ULL(16)
#define EVTSEL_OS		BIT_ULL(17)
#define EVTSEL_EDGE		BIT_ULL(18)
#define EVTSEL_INT		BIT_ULL(20)
#define EVTSEL_EN		BIT_ULL(22)
#define EVTSEL_CMASK		MAKE_64BIT_MASK(24, 8)

#define NR_ESCRS		0x42

struct cpuid {
	uint32_t eax, ebx, ecx, edx;
};

struct perfmon {
	const struct x86_model *model;
	struct bank *bank;
	X86CPU *cpu;
	unsigned int family;
	unsigned int model_number;
	unsigned int nr_general;

	struct {
		/* An event select register or a CCCR for each general counter. */
		uint64_t control[BANK_COUNTERS_MAX];
		uint64_t fixed_control, global_control, global_status, offcore[2];
		uint64_t escr[NR_ESCRS];
	} regs;
};

struct x86_model {
	/* Gives the registers that are not 0 their values, and describes the counters. */
	void (*reset)(struct perfmon *pmu);
	/* Optional. */
	void (*cpuid)(const struct perfmon *pmu, uint32_t leaf, struct cpuid *regs);
	/* Where a register is kept, or NULL. */
	uint64_t *(*find)(struct perfmon *pmu, uint32_t msr);
	/* Optional: true if it has dealt with a register that is not plain storage. */
	bool (*read)(struct perfmon *pmu, uint32_t msr, uint64_t *value);
	bool (*write)(struct perfmon *pmu, uint32_t msr, uint64_t value);
	/* The MSR that RDPMC reads, or 0. */
	uint32_t (*counter_msr)(const struct perfmon *pmu, uint32_t index);
	/* Works out from the registers what each counter counts. */
	void (*decode)(struct perfmon *pmu);
	/* Notes the overflows, and returns whether to interrupt. */
	bool (*overflow)(struct perfmon *pmu, uint32_t counters);
	bool masks_lvt;
};

extern const struct x86_model intel_model, netburst_model, amd_model;

static inline unsigned int modes_from(bool kernel, bool user)
{
	return (kernel ? MODE_KERNEL : 0) | (user ? MODE_USER : 0);
}

static inline unsigned int evtsel_modes(uint64_t evtsel)
{
	return evtsel & EVTSEL_EN ? modes_from(evtsel & EVTSEL_OS, evtsel & EVTSEL_USR) : 0;
}

#endif /* PERFMON_X86_H */
