/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _OPROF_SAMPLE_UNWIND_X86_H
#define _OPROF_SAMPLE_UNWIND_X86_H

#include <linux/sched/task_stack.h>
#include <asm/cpu_entry_area.h>

#define OPROF_ARCH_SNAPSHOTS	true

static inline bool oprof_arch_task_is_compat(struct task_struct *task)
{
	return IS_ENABLED(CONFIG_X86_64) && test_tsk_thread_flag(task, TIF_ADDR32);
}

static inline const struct oprof_machine *oprof_arch_machine(struct pt_regs *regs)
{
	return user_64bit_mode(regs) ? &oprof_x86_64 : &oprof_i386;
}

static inline unsigned long oprof_arch_address_mask(struct pt_regs *regs)
{
	return ~0UL;
}

/* Return how many bytes were not copied. */
static inline unsigned long oprof_arch_read_user(void *to, unsigned long from,
						 unsigned long size)
{
	return copy_from_user_nmi(to, (const void __user *)from, size);
}

/*
 * Starting a copy from user memory costs as much as a few dozen words, so each one
 * fills a window that the next words are likely to be in. A word can be read from
 * @base up to, but not at, @base plus @reach.
 */
struct oprof_stack_reader {
	unsigned long base;
	unsigned long reach;
	u8 window[384];
};

static inline void oprof_arch_begin_stack(struct oprof_stack_reader *reader)
{
	reader->reach = 0;
}

static __always_inline bool oprof_arch_read_stack(struct oprof_stack_reader *reader,
						  unsigned long address, unsigned int word,
						  unsigned long *value)
{
	unsigned long size;

	if (unlikely(address - reader->base >= reader->reach)) {
		/* Saved registers lie below the return address. The next page may be absent. */
		reader->base = address - min(offset_in_page(address), 7UL * word);
		size = min_t(unsigned long, sizeof(reader->window),
			     PAGE_SIZE - offset_in_page(reader->base));
		reader->reach = 0;
		if (address - reader->base + word > size ||
		    oprof_arch_read_user(reader->window, reader->base, size))
			return false;
		reader->reach = size - word + 1;
	}
	*value = oprof_read_word(reader->window + (address - reader->base), word);
	return true;
}

/*
 * Whether an NMI came while the user's registers were being saved or restored, so that
 * task_pt_regs() may be those of an earlier entry. The stack pointer tells.
 */
static inline bool oprof_arch_in_entry_code(struct pt_regs *regs)
{
	unsigned long saved = (unsigned long)task_pt_regs(current);
	unsigned long top = (unsigned long)task_stack_page(current) + THREAD_SIZE;

	if (regs->sp < TASK_SIZE_MAX || (regs->sp > saved && regs->sp <= top))
		return true;
#ifdef CONFIG_X86_64
	return regs->sp - CPU_ENTRY_AREA_BASE < P4D_SIZE;
#else
	return regs->sp >= (unsigned long)high_memory;
#endif
}

#define OPROF_REG(name)	offsetof(struct pt_regs, name)

static inline bool oprof_arch_register(struct pt_regs *regs, unsigned int number,
				       unsigned long *value)
{
	static const u8 narrow[] = {
		OPROF_REG(ax), OPROF_REG(cx), OPROF_REG(dx), OPROF_REG(bx),
		OPROF_REG(sp), OPROF_REG(bp), OPROF_REG(si), OPROF_REG(di),
	};
	const u8 *places = narrow;
#ifdef CONFIG_X86_64
	static const u8 wide[] = {
		OPROF_REG(ax), OPROF_REG(dx), OPROF_REG(cx), OPROF_REG(bx),
		OPROF_REG(si), OPROF_REG(di), OPROF_REG(bp), OPROF_REG(sp),
		OPROF_REG(r8), OPROF_REG(r9), OPROF_REG(r10), OPROF_REG(r11),
		OPROF_REG(r12), OPROF_REG(r13), OPROF_REG(r14), OPROF_REG(r15),
	};

	if (user_64bit_mode(regs))
		places = wide;
#endif
	*value = *(unsigned long *)((void *)regs + places[number]);
	return true;
}

static inline bool oprof_arch_save_regs(struct pt_regs *regs,
					struct oprof_snapshot_record *snapshot)
{
	const struct oprof_machine *machine = oprof_arch_machine(regs);
	unsigned long value;
	unsigned int i;

	for (i = 0; i < machine->nr_regs; i++) {
		oprof_arch_register(regs, i, &value);
		snapshot->regs[i] = value;
	}
	snapshot->regs[i] = regs->ip;
	snapshot->nr_regs = i + 1;
	snapshot->machine = machine->elf_machine;
	return true;
}

#endif /* _OPROF_SAMPLE_UNWIND_X86_H */
