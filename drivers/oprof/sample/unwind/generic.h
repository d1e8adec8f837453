/* SPDX-License-Identifier: GPL-2.0 */
/* 32-bit Arm and MIPS, whose stacks are walked by tables alone; and RISC-V, whose are not. */
#ifndef _OPROF_SAMPLE_UNWIND_GENERIC_H
#define _OPROF_SAMPLE_UNWIND_GENERIC_H

#define OPROF_ARCH_SNAPSHOTS	false

/* Here each unsafe_get_user() does that for itself. */
#define oprof_arch_open_user()	do {} while (0)
#define oprof_arch_close_user()	do {} while (0)

#include "sample/unwind/direct.h"

static inline bool oprof_arch_task_is_compat(struct task_struct *task)
{
	return false;
}

static inline const struct oprof_machine *oprof_arch_machine(struct pt_regs *regs)
{
	if (IS_ENABLED(CONFIG_MIPS))
		return &oprof_mips;
	return IS_ENABLED(CONFIG_ARM) ? &oprof_arm : NULL;
}

/* The lowest bit says that the code is Thumb, or MIPS16. */
static inline unsigned long oprof_arch_address_mask(struct pt_regs *regs)
{
	return ~1UL;
}

static inline bool oprof_arch_register(struct pt_regs *regs, unsigned int number,
				       unsigned long *value)
{
#if defined(CONFIG_MIPS)
	*value = regs->regs[number];
	/* A system call leaves s0 to s8 for the kernel's own functions to save. */
	return (regs->cp0_cause & CAUSEF_EXCCODE) >> CAUSEB_EXCCODE != EXCCODE_SYS ||
	       !((number >= 16 && number <= 23) || number == 30);
#elif defined(CONFIG_ARM)
	*value = regs->uregs[number];
	return true;
#else
	return false;
#endif
}

static inline bool oprof_arch_save_regs(struct pt_regs *regs,
					struct oprof_snapshot_record *snapshot)
{
	return false;
}

#endif /* _OPROF_SAMPLE_UNWIND_GENERIC_H */
