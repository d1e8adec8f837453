/* SPDX-License-Identifier: GPL-2.0 */
/* Reading user memory where an access costs little more than a load. */
#ifndef _OPROF_SAMPLE_UNWIND_DIRECT_H
#define _OPROF_SAMPLE_UNWIND_DIRECT_H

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

struct oprof_stack_reader {};

static inline void oprof_arch_begin_stack(struct oprof_stack_reader *reader)
{
}

/* Page faults are disabled. */
static __always_inline bool oprof_arch_read_stack(struct oprof_stack_reader *reader,
						  unsigned long address, unsigned int word,
						  unsigned long *value)
{
	const void __user *from = (const void __user *)address;

	/* The kernel would emulate a misaligned load. */
	if (!IS_ENABLED(CONFIG_ARM64) && !IS_ALIGNED(address, word))
		return false;
	if (unlikely(!__access_ok(from, word)))
		return false;

	oprof_arch_open_user();
	if (word == sizeof(u32))
		unsafe_get_user(*value, (const u32 __user *)from, fault);
	else
		unsafe_get_user(*value, (const unsigned long __user *)from, fault);
	oprof_arch_close_user();
	return true;
fault:
	oprof_arch_close_user();
	return false;
}

/* An interrupt cannot come between entering the kernel and saving the registers. */
static inline bool oprof_arch_in_entry_code(struct pt_regs *regs)
{
	return false;
}

#endif /* _OPROF_SAMPLE_UNWIND_DIRECT_H */
