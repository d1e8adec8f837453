/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What taking a stack needs to know about the architecture. All of it runs with
 * interrupts off, NMI included, and is about the current task. Registers go by DWARF
 * number, which is one that the task's machine has.
 */
#ifndef _OPROF_SAMPLE_UNWIND_ARCH_H
#define _OPROF_SAMPLE_UNWIND_ARCH_H

#include <linux/elf.h>
#include <linux/oprof.h>
#include <linux/ptrace.h>
#include <linux/uaccess.h>

#include "base/compat.h"
#include "sample/unwind/machine.h"

/* A word of a stack, which in a 32-bit task is narrower than the kernel's. */
static __always_inline unsigned long oprof_read_word(const void *from, unsigned int word)
{
	return word == sizeof(u32) ? *(const u32 *)from : *(const unsigned long *)from;
}

#if defined(CONFIG_X86)
#include "sample/unwind/x86.h"
#elif defined(CONFIG_ARM64)
#include "sample/unwind/arm64.h"
#else
#include "sample/unwind/generic.h"
#endif

/* Whether this kernel is of a kind that can have tasks of @machine. */
static inline bool oprof_arch_runs(const struct oprof_machine *machine)
{
	return (IS_ENABLED(CONFIG_X86_64) && machine == &oprof_x86_64) ||
	       (IS_ENABLED(CONFIG_X86) && machine == &oprof_i386) ||
	       (IS_ENABLED(CONFIG_ARM64) && (machine == &oprof_arm64 || machine == &oprof_arm)) ||
	       (IS_ENABLED(CONFIG_ARM) && machine == &oprof_arm) ||
	       (IS_ENABLED(CONFIG_MIPS) && machine == &oprof_mips);
}

static inline unsigned long oprof_arch_vdso(const struct mm_struct *mm)
{
#if defined(CONFIG_ARM) && !defined(CONFIG_VDSO)
	return 0;
#else
	return (unsigned long)mm->context.vdso;
#endif
}

/* Room for the frames of the interrupt handler, which a trace starts with. */
#define OPROF_TRACE_SIZE	(OPROF_DEPTH_MAX + 33)

unsigned int oprof_arch_kernel_callers(struct pt_regs *regs, unsigned long *trace,
				       unsigned int max, bool *complete);

#endif /* _OPROF_SAMPLE_UNWIND_ARCH_H */
