// SPDX-License-Identifier: GPL-2.0
/* Chooses the model for an x86 CPU with pmu=on, and wires it to the CPU and its local APIC. */
#include "qemu/osdep.h"
#include "qemu/main-loop.h"
#include "sysemu/reset.h"

#include "x86.h"
#include "hooks.h"
#include "hw/i386/apic.h"

#define MISC_ENABLE_PERFMON	BIT_ULL(7)
#define MISC_ENABLE_NO_BTS	BIT_ULL(11)
#define MISC_ENABLE_NO_PEBS	BIT_ULL(12)

static struct perfmon *perfmon_of(CPUState *cpu)
{
	return X86_CPU(cpu)->env.perfmon;
}

static void signal_overflow(CPUState *cpu, uint32_t overflowed)
{
	struct perfmon *pmu = perfmon_of(cpu);
	bool was_locked = qemu_mutex_iothread_locked();

	if (!pmu->model->overflow(pmu, overflowed) || !pmu->bank->interrupts)
		return;
	if (!was_locked)
		qemu_mutex_lock_iothread();
	apic_deliver_pmi(pmu->cpu->apic_state, pmu->model->masks_lvt);
	if (!was_locked)
		qemu_mutex_unlock_iothread();
}

/* Of the machine: INIT leaves the counters alone. */
static void reset(void *opaque)
{
	struct perfmon *pmu = opaque;

	bank_reset(pmu->bank);
	memset(&pmu->regs, 0, sizeof(pmu->regs));
	pmu->model->reset(pmu);
}

static const struct x86_model *choose_model(const CPUX86State *env, unsigned int family)
{
	if (IS_AMD_CPU(env))
		return &amd_model;
	if (!IS_INTEL_CPU(env))
		return NULL;
	return family == 15 ? &netburst_model : family == 6 ? &intel_model : NULL;
}

void perfmon_realize(CPUState *cpu)
{
	CPUX86State *env = &X86_CPU(cpu)->env;
	uint32_t version = env->cpuid_version;
	unsigned int family = extract32(version, 8, 4) + extract32(version, 20, 8);
	const struct x86_model *model = choose_model(env, family);
	struct perfmon *pmu;

	if (!X86_CPU(cpu)->enable_pmu || !model)
		return;
	pmu = g_new0(struct perfmon, 1);
	pmu->model = model;
	pmu->cpu = X86_CPU(cpu);
	pmu->family = family;
	pmu->model_number = extract32(version, 4, 4) | extract32(version, 16, 4) << 4;
	pmu->bank = bank_new(cpu, &env->branches);
	pmu->bank->signal = signal_overflow;
	reset(pmu);
	qemu_register_reset(reset, pmu);
	env->perfmon = pmu;
}

void perfmon_check_mode(CPUX86State *env)
{
	/* Outside its own loop, the CPU is being reset. */
	if (env->perfmon && env->perfmon->bank->running)
		bank_set_mode(env->perfmon->bank,
			      env->hflags & HF_CPL_MASK ? MODE_USER : MODE_KERNEL);
}

void perfmon_exec_enter(CPUState *cpu)
{
	struct perfmon *pmu = perfmon_of(cpu);

	if (!pmu)
		return;
	bank_set_running(pmu->bank, true);
	perfmon_check_mode(&pmu->cpu->env);
}

void perfmon_exec_exit(CPUState *cpu)
{
	struct perfmon *pmu = perfmon_of(cpu);

	if (pmu)
		bank_set_running(pmu->bank, false);
}

void perfmon_cpuid(CPUX86State *env, uint32_t leaf, uint32_t *eax, uint32_t *ebx, uint32_t *ecx,
		   uint32_t *edx)
{
	struct cpuid regs = { *eax, *ebx, *ecx, *edx };

	if (!env->perfmon || !env->perfmon->model->cpuid)
		return;
	env->perfmon->model->cpuid(env->perfmon, leaf, &regs);
	*eax = regs.eax;
	*ebx = regs.ebx;
	*ecx = regs.ecx;
	*edx = regs.edx;
}

bool perfmon_rdmsr(CPUX86State *env, uint32_t msr, uint64_t *value)
{
	struct perfmon *pmu = env->perfmon;
	const uint64_t *reg;

	if (!pmu)
		return false;
	if (msr == MSR_IA32_MISC_ENABLE && IS_INTEL_CPU(env)) {
		*value = env->msr_ia32_misc_enable | MISC_ENABLE_PERFMON | MISC_ENABLE_NO_BTS |
			 MISC_ENABLE_NO_PEBS;
		return true;
	}
	if (pmu->model->read && pmu->model->read(pmu, msr, value))
		return true;
	reg = pmu->model->find(pmu, msr);
	if (!reg)
		return false;
	bank_update(pmu->bank);
	*value = *reg;
	return true;
}

bool perfmon_wrmsr(CPUX86State *env, uint32_t msr, uint64_t value)
{
	struct perfmon *pmu = env->perfmon;
	uint64_t *reg = pmu ? pmu->model->find(pmu, msr) : NULL;

	if (!reg)
		return false;
	bank_log_write(pmu->bank, msr, value);
	bank_update(pmu->bank);
	if (!pmu->model->write || !pmu->model->write(pmu, msr, value))
		*reg = value;
	for (unsigned int i = 0; i < BANK_COUNTERS_MAX; i++)
		pmu->bank->counters[i].value &= pmu->bank->value_mask;
	pmu->model->decode(pmu);
	bank_changed(pmu->bank);
	return true;
}

bool perfmon_rdpmc(CPUX86State *env, uint32_t index, uint64_t *value)
{
	struct perfmon *pmu = env->perfmon;

	return pmu && perfmon_rdmsr(env, pmu->model->counter_msr(pmu, index), value);
}
