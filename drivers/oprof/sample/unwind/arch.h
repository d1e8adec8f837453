/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What taking a stack needs to know about the architecture. All of it runs with
 * interrupts off, NMI included, and is about the current task.
 */
#ifndef _OPROF_SAMPLE_UNWIND_ARCH_H
#define _OPROF_SAMPLE_UNWIND_ARCH_H

#include <linux/elf.h>
#include <linux/oprof.h>
#include <linux/ptrace.h>
#include <linux/uaccess.h>

#include "base/compat.h"

#if defined(CONFIG_X86)
#include "sample/unwind/x86.h"
#elif defined(CONFIG_ARM64)
#include "sample/unwind/arm64.h"
#else
#include "sample/unwind/generic.h"
#endif

static inline unsigned long oprof_arch_vdso(const struct mm_struct *mm)
{
#if defined(CONFIG_ARM) && !defined(CONFIG_VDSO)
	return 0;
#else
	return (unsigned long)mm->context.vdso;
#endif
}

/* A word of a stack, which in a 32-bit task is narrower than the kernel's. */
static __always_inline unsigned long oprof_read_word(const void *from, unsigned int word)
{
	return word == sizeof(u32) ? *(const u32 *)from : *(const unsigned long *)from;
}

/* Room for the frames of the interrupt handler, which a trace starts with. */
#define OPROF_TRACE_SIZE	(OPROF_DEPTH_MAX + 33)

unsigned int oprof_arch_kernel_callers(struct pt_regs *regs, unsigned long *trace,
				       unsigned int max, bool *complete);

#endif /* _OPROF_SAMPLE_UNWIND_ARCH_H */
