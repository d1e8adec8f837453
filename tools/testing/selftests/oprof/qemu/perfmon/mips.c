// SPDX-License-Identifier: GPL-2.0
/*
 * The four counters of a MIPS 34K, after its software user's manual. They are CP0
 * register 25: an even select is a control register, and the next is its counter. The
 * interrupt is asserted for as long as an enabled counter has its top bit set.
 */
#include "qemu/osdep.h"
#include "cpu.h"
#include "internal.h"
#include "exec/helper-proto.h"
#include "hw/irq.h"
#include "sysemu/reset.h"

#include "bank.h"
#include "hooks.h"

#define PRID_MASK		0xffff00
#define PRID_34K		0x019500
#define NR_COUNTERS		4
#define COUNTER_TOP		BIT_ULL(31)
#define CAUSE_PCI		BIT(26)

/* The bank's modes are these four bits. */
#define CONTROL_EXL		BIT(0)
#define CONTROL_K		BIT(1)
#define CONTROL_MODES		MAKE_64BIT_MASK(0, 4)
#define CONTROL_IE		BIT(4)
#define CONTROL_EVENT(control)	extract32(control, 5, 7)
#define CONTROL_WRITABLE	0x3fff0fff
#define CONTROL_MORE		BIT(31)

struct perfmon {
	struct bank *bank;
	uint32_t control[NR_COUNTERS];
};

static void signal_overflow(CPUState *cpu, uint32_t overflowed)
{
	CPUMIPSState *env = &MIPS_CPU(cpu)->env;
	const struct perfmon *pmu = env->perfmon;
	bool pending = false;

	for (unsigned int i = 0; i < NR_COUNTERS && pmu->bank->interrupts; i++) {
		if (pmu->control[i] & CONTROL_IE && pmu->bank->counters[i].value & COUNTER_TOP)
			pending = true;
	}
	if (pending == !!(env->CP0_Cause & CAUSE_PCI))
		return;
	qatomic_xor(&env->CP0_Cause, CAUSE_PCI);
	qemu_set_irq(env->irq[extract32(env->CP0_IntCtl, CP0IntCtl_IPPCI, 3)], pending);
}

static void reset(void *opaque)
{
	struct perfmon *pmu = opaque;

	bank_reset(pmu->bank);
	memset(pmu->control, 0, sizeof(pmu->control));
}

void perfmon_realize(CPUState *cpu)
{
	CPUMIPSState *env = &MIPS_CPU(cpu)->env;
	struct perfmon *pmu;

	if ((env->cpu_model->CP0_PRid & PRID_MASK) != PRID_34K)
		return;
	pmu = g_new0(struct perfmon, 1);
	pmu->bank = bank_new(cpu, &env->branches);
	pmu->bank->value_mask = UINT32_MAX;
	pmu->bank->overflows_at = COUNTER_TOP;
	pmu->bank->signal = signal_overflow;
	qemu_register_reset(reset, pmu);
	env->perfmon = pmu;
}

static unsigned int current_mode(const CPUMIPSState *env)
{
	if (env->CP0_Status & BIT(CP0St_ERL) || env->hflags & MIPS_HFLAG_DM)
		return 0;
	if (env->CP0_Status & BIT(CP0St_EXL))
		return CONTROL_EXL;
	return CONTROL_K << extract32(env->CP0_Status, CP0St_KSU, 2);
}

void perfmon_check_mode(CPUMIPSState *env)
{
	if (env->perfmon)
		bank_set_mode(env->perfmon->bank, current_mode(env));
}

void perfmon_exec_enter(CPUState *cpu)
{
	CPUMIPSState *env = &MIPS_CPU(cpu)->env;

	if (env->perfmon)
		bank_set_running(env->perfmon->bank, true);
}

void perfmon_exec_exit(CPUState *cpu)
{
	CPUMIPSState *env = &MIPS_CPU(cpu)->env;

	if (env->perfmon)
		bank_set_running(env->perfmon->bank, false);
}

/* Most numbers mean one event on the even counters and another on the odd ones. */
static enum bank_event event_of(uint32_t control, bool odd)
{
	switch (CONTROL_EVENT(control)) {
	case 0:
		return EVENT_CYCLES;
	case 1:
		return EVENT_INSTRUCTIONS;
	case 2:
		return odd ? EVENT_OTHER : EVENT_BRANCHES;
	default:
		return EVENT_OTHER;
	}
}

target_ulong helper_mfc0_perfmon(CPUMIPSState *env, uint32_t select)
{
	struct perfmon *pmu = env->perfmon;
	unsigned int i = select / 2;

	if (!pmu)
		return 0;
	bank_update(pmu->bank);
	if (select % 2)
		return (int32_t)pmu->bank->counters[i].value;
	return (int32_t)(pmu->control[i] | (i < NR_COUNTERS - 1 ? CONTROL_MORE : 0));
}

void helper_mtc0_perfmon(CPUMIPSState *env, target_ulong value, uint32_t select)
{
	struct perfmon *pmu = env->perfmon;
	struct bank_counter *counter;
	unsigned int i = select / 2;

	if (!pmu)
		return;
	bank_log_write(pmu->bank, select, value);
	bank_update(pmu->bank);
	counter = &pmu->bank->counters[i];
	if (select % 2) {
		counter->value = (uint32_t)value;
	} else {
		pmu->control[i] = value & CONTROL_WRITABLE;
		counter->event = event_of(value, i % 2);
		counter->modes = value & CONTROL_MODES;
	}
	signal_overflow(env_cpu(env), 0);
	bank_changed(pmu->bank);
}
