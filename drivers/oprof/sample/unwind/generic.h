/* SPDX-License-Identifier: GPL-2.0 */
/* Architectures where a stack has its kernel frames and the user pc, no more. */
#ifndef _OPROF_SAMPLE_UNWIND_GENERIC_H
#define _OPROF_SAMPLE_UNWIND_GENERIC_H

#define OPROF_ARCH_SNAPSHOTS	false

static inline bool oprof_arch_task_is_compat(void)
{
	return false;
}

static inline unsigned int oprof_arch_frame_word(struct pt_regs *regs)
{
	return 0;
}

static inline unsigned long oprof_arch_frame_pointer(const struct pt_regs *regs)
{
	return 0;
}

static inline unsigned long oprof_arch_return_address(unsigned long saved)
{
	return saved;
}

static inline unsigned long oprof_arch_read_user(void *to, unsigned long from,
						 unsigned long size)
{
	return size;
}

static inline bool oprof_arch_save_regs(struct pt_regs *regs,
					struct oprof_snapshot_record *snapshot)
{
	return false;
}

#endif /* _OPROF_SAMPLE_UNWIND_GENERIC_H */
