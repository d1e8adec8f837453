/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _OPROF_SAMPLE_UNWIND_ARM64_H
#define _OPROF_SAMPLE_UNWIND_ARM64_H

#include <linux/compat.h>

#define OPROF_ARCH_SNAPSHOTS	true

static inline bool oprof_arch_task_is_compat(void)
{
	return is_compat_task();
}

/* 32-bit Arm compilers do not agree on the layout of a frame. */
static inline unsigned int oprof_arch_frame_word(struct pt_regs *regs)
{
	return compat_user_mode(regs) ? 0 : 8;
}

static inline unsigned long oprof_arch_frame_pointer(const struct pt_regs *regs)
{
	return regs->regs[29];
}

static inline unsigned long oprof_arch_return_address(unsigned long saved)
{
	return oprof_strip_user_pac(saved);
}

/* Unlike copy_from_user_nofault() on early 6.1.y, this never takes the vmap lock. */
static inline unsigned long oprof_arch_read_user(void *to, unsigned long from,
						 unsigned long size)
{
	const void __user *source = (const void __user *)from;

	if (!__access_ok(source, size))
		return size;
	pagefault_disable();
	size = raw_copy_from_user(to, source, size);
	pagefault_enable();
	return size;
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
	/* Bit 55 is clear in a user address, and stripping keeps to that half. */
	snapshot->pac_mask = ~BIT_ULL(55) ^ oprof_strip_user_pac(~BIT_ULL(55));
	return true;
}

#endif /* _OPROF_SAMPLE_UNWIND_ARM64_H */
