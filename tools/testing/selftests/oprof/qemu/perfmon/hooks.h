/* SPDX-License-Identifier: GPL-2.0 */
/* What patches/ makes QEMU call. Each does nothing for a CPU that has no model. */
#ifndef PERFMON_HOOKS_H
#define PERFMON_HOOKS_H

void perfmon_realize(CPUState *cpu);
void perfmon_exec_enter(CPUState *cpu);
void perfmon_exec_exit(CPUState *cpu);
/* The privilege level may have changed. */
void perfmon_check_mode(CPUArchState *env);

/* x86 only. Those with a result return false for a register that is not theirs. */
void perfmon_cpuid(CPUArchState *env, uint32_t leaf, uint32_t *eax, uint32_t *ebx, uint32_t *ecx,
		   uint32_t *edx);
bool perfmon_rdmsr(CPUArchState *env, uint32_t msr, uint64_t *value);
bool perfmon_wrmsr(CPUArchState *env, uint32_t msr, uint64_t value);
bool perfmon_rdpmc(CPUArchState *env, uint32_t index, uint64_t *value);

#endif /* PERFMON_HOOKS_H */
