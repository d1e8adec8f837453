/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _OPROF_SAMPLE_UNWIND_ARM64_H
#define _OPROF_SAMPLE_UNWIND_ARM64_H

#include <linux/compat.h>

#define OPROF_ARCH_SNAPSHOTS	true

/* As user_access_begin() and user_access_end() do, in the kernels that have them. */
#define oprof_arch_open_user()	uaccess_ttbr0_enable()
#define oprof_arch_close_user()	uaccess_ttbr0_disable()

#include "sample/unwind/direct.h"

static inline bool oprof_arch_task_is_compat(struct task_struct *task)
{
	return is_compat_thread(task_thread_info(task));
}

static inline const struct oprof_machine *oprof_arch_machine(struct pt_regs *regs)
{
	return compat_user_mode(regs) ? &oprof_arm : &oprof_arm64;
}

/* Bit 55 is clear in a user address, and stripping keeps to that half. */
static inline unsigned long oprof_arch_address_mask(struct pt_regs *regs)
{
	return compat_user_mode(regs) ? ~1UL : oprof_strip_user_pac(~BIT(55));
}

static inline bool oprof_arch_register(struct pt_regs *regs, unsigned int number,
				       unsigned long *value)
{
	*value = number < ARRAY_SIZE(regs->regs) ? regs->regs[number] : regs->sp;
	return true;
}

static inline bool oprof_arch_save_regs(struct pt_regs *regs,
					struct oprof_snapshot_record *snapshot)
{
	if (compat_user_mode(regs))
		return false;

	memcpy(snapshot->regs, regs->regs, sizeof(regs->regs));
	snapshot->regs[31] = regs->sp;
	snapshot->regs[32] = regs->pc;
	snapshot->nr_regs = 33;
	snapshot->machine = EM_AARCH64;
	snapshot->pac_mask = ~BIT(55) ^ oprof_arch_address_mask(regs);
	return true;
}

#endif /* _OPROF_SAMPLE_UNWIND_ARM64_H */
