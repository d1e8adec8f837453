// SPDX-License-Identifier: GPL-2.0
#include "sample/frame.h"
#include "sample/unwind/backtrace.h"

/**
 * oprof_backtrace_kernel() - add the callers of a place in the kernel
 * @context: for scratch space
 * @sample: has the frame of the place itself
 * @regs: the place
 * @limit: the most frames that @sample may have
 *
 * Context: Interrupts off, NMI included.
 * Return: whether they reach the start of the kernel stack.
 */
bool oprof_backtrace_kernel(struct oprof_context *context, struct oprof_sample *sample,
			    struct pt_regs *regs, unsigned int limit)
{
	u8 *depth = &sample->key.field.depth;
	unsigned int i, count;
	bool complete;

	count = oprof_arch_kernel_callers(regs, context->trace, limit - *depth, &complete);
	for (i = 0; i < count; i++)
		sample->frames[*depth + i] = oprof_kernel_frame(context->trace[i]);
	*depth += count;
	return complete;
}

/*
 * A frame record is the caller's frame pointer and a return address, each @word
 * bytes wide. Starting a copy from user memory costs as much as a few dozen words,
 * so each copy fills a window that the next records are likely to be in.
 */
static __always_inline int follow_chain(u8 *window, struct oprof_lookup *lookup,
					struct oprof_sample *sample, unsigned int limit,
					unsigned long fp, unsigned long lowest,
					const unsigned int word)
{
	u64 *frame = sample->frames + sample->key.field.depth;
	u64 *end = sample->frames + limit;
	unsigned long base = 0, reach = 0, address;
	const struct oprof_range *found;
	struct oprof_range range = {};
	const u8 *record;
	int err = 0;

	for (;;) {
		/* Records only go up the stack, which rules out a loop. */
		if (frame == end || fp < lowest || !IS_ALIGNED(fp, word)) {
			/* Start-up code ends the chain with 0, or some small number. */
			err = fp < PAGE_SIZE ? 0 : -ERANGE;
			break;
		}
		if (fp - base >= reach) {
			reach = OPROF_WINDOW_SIZE -
				oprof_arch_read_user(window, fp, OPROF_WINDOW_SIZE);
			if (reach < 2 * word) {
				err = -EFAULT;
				break;
			}
			base = fp;
			reach -= 2 * word - 1;
		}
		record = window + (fp - base);
		address = oprof_arch_return_address(oprof_read_word(record + word, word)) - 1;
		if (address - range.start >= range.size) {
			/* Or it does so with a return address of 0. */
			if (address == ULONG_MAX)
				break;
			found = oprof_lookup_range(lookup, address);
			if (IS_ERR(found)) {
				err = PTR_ERR(found);
				break;
			}
			range = *found;
		}
		*frame++ = address + range.bias;
		lowest = fp + 2 * word;
		fp = oprof_read_word(record, word);
	}
	sample->key.field.depth = frame - sample->frames;
	return err;
}

/**
 * oprof_backtrace_user() - add the callers of a place in user mode, by frame pointer
 * @context: for scratch space
 * @lookup: from oprof_lookup_begin()
 * @sample: ends with the frame of the place itself
 * @regs: the place
 * @limit: the most frames that @sample may have
 *
 * Context: Interrupts off, NMI included.
 * Return: 0 if the chain was followed to its end, -EAGAIN if it cannot be from NMI,
 * or another error if the stack is cut short.
 */
int oprof_backtrace_user(struct oprof_context *context, struct oprof_lookup *lookup,
			 struct oprof_sample *sample, struct pt_regs *regs, unsigned int limit)
{
	unsigned long fp = oprof_arch_frame_pointer(regs);
	unsigned long sp = user_stack_pointer(regs);
	unsigned int word = oprof_arch_frame_word(regs);

	/* With no first record, the register is being used for something else. */
	if (!word || fp < PAGE_SIZE)
		return -ENODATA;
	if (word == sizeof(u32))
		return follow_chain(context->window, lookup, sample, limit, (u32)fp, (u32)sp,
				    sizeof(u32));
	return follow_chain(context->window, lookup, sample, limit, fp, sp, sizeof(u64));
}
