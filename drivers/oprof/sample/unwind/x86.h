/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _OPROF_SAMPLE_UNWIND_X86_H
#define _OPROF_SAMPLE_UNWIND_X86_H

#define OPROF_ARCH_SNAPSHOTS	true

static inline bool oprof_arch_task_is_compat(void)
{
	return IS_ENABLED(CONFIG_X86_64) && test_thread_flag(TIF_ADDR32);
}

/* The width of the two words of a frame record, or 0 if there is no chain of them. */
static inline unsigned int oprof_arch_frame_word(struct pt_regs *regs)
{
	return user_64bit_mode(regs) ? 8 : 4;
}

static inline unsigned long oprof_arch_frame_pointer(const struct pt_regs *regs)
{
	return regs->bp;
}

static inline unsigned long oprof_arch_return_address(unsigned long saved)
{
	return saved;
}

/* Return how many bytes were not copied. */
static inline unsigned long oprof_arch_read_user(void *to, unsigned long from,
						 unsigned long size)
{
	return copy_from_user_nmi(to, (const void __user *)from, size);
}

static inline bool oprof_arch_save_regs(struct pt_regs *regs,
					struct oprof_snapshot_record *snapshot)
{
	u64 *dwarf = snapshot->regs;

	*dwarf++ = regs->ax;
#ifdef CONFIG_X86_64
	if (user_64bit_mode(regs)) {
		*dwarf++ = regs->dx;
		*dwarf++ = regs->cx;
		*dwarf++ = regs->bx;
		*dwarf++ = regs->si;
		*dwarf++ = regs->di;
		*dwarf++ = regs->bp;
		*dwarf++ = regs->sp;
		*dwarf++ = regs->r8;
		*dwarf++ = regs->r9;
		*dwarf++ = regs->r10;
		*dwarf++ = regs->r11;
		*dwarf++ = regs->r12;
		*dwarf++ = regs->r13;
		*dwarf++ = regs->r14;
		*dwarf++ = regs->r15;
		*dwarf++ = regs->ip;
		snapshot->nr_regs = dwarf - snapshot->regs;
		snapshot->machine = EM_X86_64;
		return true;
	}
#endif
	*dwarf++ = regs->cx;
	*dwarf++ = regs->dx;
	*dwarf++ = regs->bx;
	*dwarf++ = regs->sp;
	*dwarf++ = regs->bp;
	*dwarf++ = regs->si;
	*dwarf++ = regs->di;
	*dwarf++ = regs->ip;
	snapshot->nr_regs = dwarf - snapshot->regs;
	snapshot->machine = EM_386;
	return true;
}

#endif /* _OPROF_SAMPLE_UNWIND_X86_H */
