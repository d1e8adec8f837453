// SPDX-License-Identifier: GPL-2.0
#include "sample/frame.h"
#include "sample/image.h"
#include "sample/unwind/backtrace.h"
#include "sample/unwind/walk.h"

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

static __always_inline bool oprof_task_read(struct oprof_task *task, unsigned long address,
					    unsigned int word, unsigned long *value)
{
	return oprof_arch_read_stack(&task->reader, address, word, value);
}

static bool oprof_task_read_code(void *to, unsigned long from, unsigned int size)
{
	return !oprof_arch_read_user(to, from, size);
}

static bool oprof_task_register(struct oprof_task *task, unsigned int number, unsigned long *value)
{
	return oprof_arch_register(task->regs, number, value);
}

static __always_inline enum oprof_walk_end
oprof_task_range(struct oprof_task *task, unsigned long address, struct oprof_range *range)
{
	const struct oprof_range *found = oprof_lookup_range(task->lookup, address);

	if (IS_ERR(found))
		return PTR_ERR(found) == -EAGAIN ? OPROF_WALK_NOT_NOW : OPROF_WALK_BAD_STACK;
	*range = *found;
	return OPROF_WALK_GOES_ON;
}

static __always_inline void oprof_task_note_frame(u64 *slot, unsigned long sp)
{
	if (IS_ENABLED(CONFIG_OPROF_PYTHON))
		*oprof_frame_sp(slot) = sp;
}

static struct oprof_guide oprof_task_guide(struct oprof_task *task, unsigned int id)
{
	const struct oprof_image *image = &task->lookup->images->by_id[id];
	bool anonymous = image->kind == OPROF_IMAGE_ANON;
	struct oprof_guide guide = { .by_frame_pointer = true, .may_change = anonymous };
	bool settled;

	if (!task->by_tables || anonymous)
		return guide;

	/* Pairs with the release in oprof_image_set_table(). */
	settled = smp_load_acquire(&image->has_been_matched);
	guide.table = READ_ONCE(image->unwind);
	/* Frame pointers may skip frames, so they are the last resort. */
	guide.by_frame_pointer = settled && !guide.table && !task->can_snapshot;
	return guide;
}

/**
 * oprof_backtrace_user() - add the callers of a place in user mode
 * @sampler: this CPU's
 * @context: the one that we are in; its sample ends with the frame of the place itself
 * @lookup: from oprof_lookup_begin()
 * @regs: the place
 * @range: the code that it is in
 *
 * Context: Interrupts off, NMI included.
 * Return: why there are no more.
 */
enum oprof_walk_end oprof_backtrace_user(struct oprof_sampler *sampler,
					 struct oprof_context *context, struct oprof_lookup *lookup,
					 struct pt_regs *regs, const struct oprof_range *range)
{
	const struct oprof_machine *machine = oprof_arch_machine(regs);
	struct oprof_sample *sample = &context->sample;
	struct oprof_task *task = &context->task;
	struct oprof_walk *walk = &context->walk;
	bool by_tables = oprof_sampler_has_tables(sampler);
	unsigned int depth = sample->key.field.depth;
	unsigned int limit = by_tables ? max(sampler->sampling.unwind_depth, depth) :
					 sampler->sampling.backtrace_depth;
	enum oprof_walk_end end;

	if (!machine)
		return OPROF_WALK_NO_TABLE;

	task->lookup = lookup;
	task->regs = regs;
	task->by_tables = by_tables;
	task->can_snapshot = oprof_takes_snapshots(&sampler->sampling);
	oprof_arch_begin_stack(&task->reader);

	walk->task = task;
	walk->machine = machine;
	walk->steps = context->steps;
	walk->address_mask = oprof_arch_address_mask(regs);
	walk->pc = instruction_pointer(regs);
	walk->sp = user_stack_pointer(regs);
	if (!oprof_arch_register(regs, machine->fp, &walk->fp))
		walk->fp = OPROF_LOST;
	walk->range = *range;
	walk->next = sample->frames + depth;
	walk->end = sample->frames + limit;

	pagefault_disable();
	if (IS_ENABLED(CONFIG_64BIT) && machine->word == sizeof(u64))
		end = oprof_walk(walk, sizeof(u64), IS_ENABLED(CONFIG_ARM64));
	else
		end = oprof_walk(walk, sizeof(u32), false);
	pagefault_enable();

	oprof_key_set_depth(&sample->key.field, walk->next - sample->frames);
	return end;
}
