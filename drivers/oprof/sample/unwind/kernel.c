// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/task_stack.h>
#include <linux/stacktrace.h>

#include "sample/unwind/arch.h"

#if defined(CONFIG_X86)
#include <asm/unwind.h>

static unsigned int walk(struct pt_regs *regs, unsigned long *trace, unsigned int max,
			 bool *complete)
{
	struct unwind_state state;
	unsigned long address;
	unsigned int count = 0;

	if (regs->flags & X86_EFLAGS_FIXED) {
		unwind_start(&state, current, regs, NULL);
	} else {
		/* The scheduler makes its registers up: a frame, and where that returns to. */
		unwind_start(&state, current, NULL, (unsigned long *)regs->sp);
		if (!unwind_done(&state) && unwind_get_return_address(&state) == regs->ip)
			unwind_next_frame(&state);
	}

	for (; !unwind_done(&state) && count < max; unwind_next_frame(&state)) {
		address = unwind_get_return_address(&state);
		if (!address) {
			/* In a BPF program it guesses, and calls even a good guess an error. */
			*complete = !unwind_error(&state) ||
				    unwind_get_entry_regs(&state, NULL) == task_pt_regs(current);
			return count;
		}
		/* An exception saved a pc, which is no return address. */
		trace[count++] = unwind_get_entry_regs(&state, NULL) ? address : address - 1;
	}
	*complete = !unwind_error(&state);
	return count;
}

#elif defined(CONFIG_MIPS) && defined(CONFIG_KALLSYMS)
#include <asm/stacktrace.h>

static unsigned int walk(struct pt_regs *regs, unsigned long *trace, unsigned int max,
			 bool *complete)
{
	unsigned long stack = (unsigned long)task_stack_page(current);
	unsigned long sp = regs->regs[29], ra = regs->regs[31], pc = regs->cp0_epc;
	unsigned int count = 0;

	/* A module cannot find the interrupt stack. */
	while (sp - stack < THREAD_SIZE && count < max) {
		pc = unwind_stack_by_address(stack, &sp, pc, &ra);
		if (!pc)
			break;
		trace[count++] = pc - 1;
	}
	/*
	 * It ends in the same way at the top of the stack and at a prologue that it has
	 * misread. The boot task starts four words lower than the others.
	 */
	*complete = (unsigned long)task_pt_regs(current) - sp <= 4 * sizeof(long);
	return count;
}

#elif defined(CONFIG_STACKTRACE)

/* No unwinder that starts from @regs is exported, so start here and find them. */
static unsigned int walk(struct pt_regs *regs, unsigned long *trace, unsigned int max,
			 bool *complete)
{
	unsigned int room = max + OPROF_TRACE_SIZE - OPROF_DEPTH_MAX;
	unsigned int saved = stack_trace_save(trace, room, 0);
	unsigned int at = 0, count = 0;

	while (at < saved && trace[at] != instruction_pointer(regs))
		at++;
	*complete = at < saved && saved < room;

	while (++at < saved && count < max)
		trace[count++] = trace[at] - 1;
	return count;
}

#else

static unsigned int walk(struct pt_regs *regs, unsigned long *trace, unsigned int max,
			 bool *complete)
{
	*complete = false;
	return 0;
}

#endif

/**
 * oprof_arch_kernel_callers() - list the calls that led to a place in the kernel
 * @regs: the place
 * @trace: %OPROF_TRACE_SIZE entries; gets an address in each call, innermost first
 * @max: how many are wanted, less than %OPROF_DEPTH_MAX
 * @complete: set to whether the list reaches the start of the kernel stack
 *
 * Context: Interrupts off, NMI included.
 * Return: how many were found.
 */
unsigned int oprof_arch_kernel_callers(struct pt_regs *regs, unsigned long *trace,
				       unsigned int max, bool *complete)
{
	/* Ask for one more, to learn whether there is one. */
	unsigned int count = walk(regs, trace, max + 1, complete);

	if (count <= max)
		return count;
	*complete = false;
	return max;
}
