// SPDX-License-Identifier: GPL-2.0
#include <linux/pid_namespace.h>

#include "sample/python/code.h"
#include "sample/python/frames.h"
#include "sample/unwind/rules.h"

/* How many interpreters and threads to go through, in search of the current thread. */
#define STATES_MAX	1024
/* More than can be kept: a run that is cut still has to find its place. */
#define FRAMES_MAX	(4 * OPROF_UNWIND_DEPTH_MAX)
#define CODE_TAGS	3UL
#define UNIT_SIZE	2
#define UNIT_MAX	OPROF_FRAME_SYMBOL_OFFSET(~0ULL)
#define UNNAMED		oprof_frame(OPROF_ID_PYTHON, 0)

/**
 * struct weave - one sample's frames, as the two kinds are put together
 * @native: the next native frame to go in
 * @native_sp: its stack pointer
 * @native_end: the end of those
 * @run: where the Python frames start that still lack their native callees
 * @next: where the next frame goes
 * @end: the end of the room for them
 * @is_cut: one has not fitted
 */
struct weave {
	const u64 *native;
	const u64 *native_sp;
	const u64 *native_end;
	u64 *run;
	u64 *next;
	u64 *end;
	bool is_cut;
};

/* The walk has just been through the interpreter's code, so its range is in the cache. */
static bool find_interpreter(const struct oprof_lookup *lookup, struct oprof_python_task *task)
{
	const struct oprof_range *range = lookup->space->ranges, *end = range + OPROF_SPACE_RANGES;
	const struct oprof_unwind_table *table;
	unsigned int id;

	for (; range < end && range->size; range++) {
		id = OPROF_FRAME_IMAGE(range->start + range->bias);
		table = READ_ONCE(lookup->images->by_id[id].unwind);
		task->offsets = table ? oprof_unwind_python(table) : NULL;
		if (!task->offsets)
			continue;
		task->evaluator = oprof_frame(id, task->offsets->evaluator) - range->bias;
		if (task->evaluator - range->start < range->size)
			return true;
	}
	return false;
}

static bool is_thread(const struct oprof_python_task *task, unsigned long thread, pid_t id)
{
	unsigned long found;

	return oprof_python_read(task, thread + task->offsets->thread_id, &found) && found == id;
}

/* Return the innermost frame of @thread, or 0. */
static unsigned long first_frame(const struct oprof_python_task *task, unsigned long thread,
				 unsigned long *call)
{
	const struct oprof_python *offsets = task->offsets;
	unsigned long frame;

	if (!oprof_python_read(task, thread + offsets->thread_frame, call))
		return 0;
	if (!(offsets->flags & OPROF_PYTHON_VIA_CALL))
		return *call;
	return oprof_python_read(task, *call + offsets->call_frame, &frame) ? frame : 0;
}

/* Return the state in which thread @id is running Python code, or 0. */
static noinline unsigned long search_threads(const struct oprof_python_task *task, pid_t id)
{
	const struct oprof_python *offsets = task->offsets;
	unsigned long link, interpreter, thread, call;
	int budget = STATES_MAX;

	link = task->evaluator + offsets->runtime + offsets->runtime_interpreter;
	while (budget-- > 0 && oprof_python_read(task, link, &interpreter) && interpreter) {
		link = interpreter + offsets->interpreter_thread;
		while (budget-- > 0 && oprof_python_read(task, link, &thread) && thread) {
			if (is_thread(task, thread, id) && first_frame(task, thread, &call))
				return thread;
			link = thread + offsets->thread_next;
		}
		link = interpreter + offsets->interpreter_next;
	}
	return 0;
}

static unsigned long current_frame(const struct oprof_python_task *task, unsigned long *call)
{
	typeof(*task->batch->threads) *known =
		&task->batch->threads[(unsigned int)task->thread->pid % OPROF_PYTHON_THREADS];
	pid_t id = task_pid_nr_ns(task->thread, task_active_pid_ns(task->thread));
	unsigned long frame = 0;

	if (known->pid == task->thread->pid && is_thread(task, known->address, id))
		frame = first_frame(task, known->address, call);
	if (frame)
		return frame;
	known->address = search_threads(task, id);
	known->pid = known->address ? task->thread->pid : 0;
	return known->address ? first_frame(task, known->address, call) : 0;
}

/* Before the run, put the native frames up to the one that has @address in its stack. */
static void end_run(struct weave *weave, unsigned long address)
{
	size_t count = 0, length = weave->next - weave->run, room = weave->end - weave->run;

	while (weave->native + count < weave->native_end && weave->native_sp[count] <= address)
		count++;
	if (count + length > room) {
		weave->is_cut = true;
		count = min(count, room);
		length = room - count;
	}
	memmove(weave->run + count, weave->run, length * sizeof(u64));
	memcpy(weave->run, weave->native, count * sizeof(u64));
	weave->native += count;
	weave->native_sp += count;
	weave->next = weave->run + count + length;
	weave->run = weave->next;
}

static void add_frame(struct weave *weave, u64 frame)
{
	if (weave->next < weave->end)
		*weave->next++ = frame;
	else
		weave->is_cut = true;
}

static u64 name_frame(struct oprof_python_task *task, unsigned long frame)
{
	const struct oprof_python *offsets = task->offsets;
	unsigned long code, instruction;
	unsigned int function;
	long unit;

	if (!oprof_python_read(task, frame + offsets->frame_code, &code) ||
	    !oprof_python_read(task, frame + offsets->frame_instruction, &instruction))
		return UNNAMED;
	code &= ~CODE_TAGS;
	function = oprof_python_identify(task, code);
	if (!function)
		return UNNAMED;
	/* A frame that has yet to start may point just before its code. */
	unit = (long)(instruction - code - offsets->code_instructions) / UNIT_SIZE;
	return oprof_symbolic_frame(OPROF_ID_PYTHON, function, clamp_t(long, unit, 0, UNIT_MAX));
}

static void follow_frames(struct oprof_python_task *task, struct weave *weave, unsigned long frame,
			  unsigned long call)
{
	const struct oprof_python *offsets = task->offsets;
	bool entry_runs = offsets->flags & OPROF_PYTHON_ENTRY_RUNS;
	unsigned int budget = FRAMES_MAX;
	unsigned long mark, previous;
	bool is_entry;

	for (; frame && budget--; frame = previous) {
		if (!oprof_python_read_part(task, frame + offsets->frame_mark, &mark) ||
		    !oprof_python_read(task, frame + offsets->frame_previous, &previous)) {
			add_frame(weave, UNNAMED);
			break;
		}
		is_entry = (u8)mark >= offsets->entry_mark;
		if (entry_runs || !is_entry)
			add_frame(weave, weave->is_cut ? UNNAMED : name_frame(task, frame));
		if (!is_entry)
			continue;
		end_run(weave, entry_runs ? call : frame);
		if (weave->is_cut)
			break;
		if (entry_runs && !oprof_python_read(task, call + offsets->call_previous, &call))
			call = 0;
	}
}

/**
 * oprof_python_add_frames() - add the current thread's Python frames, if it has any
 * @sampler: this CPU's
 * @context: the one that we are in, whose batch has room for Python's names
 * @lookup: as the walk of the user stack has left it
 * @regs: where that began
 * @first: the index of its first frame in @context's sample
 *
 * Context: Interrupts off, NMI included.
 * Return: false if the stack is now too deep, and has been cut.
 */
bool oprof_python_add_frames(struct oprof_sampler *sampler, struct oprof_context *context,
			     struct oprof_lookup *lookup, struct pt_regs *regs, unsigned int first)
{
	struct oprof_python_batch *batch = READ_ONCE(context->batch->python);
	struct oprof_sample *sample = &context->sample;
	unsigned int depth = oprof_key_depth(&sample->key.field);
	struct oprof_python_task task = {
		.thread = lookup->task,
		.reader = &context->task.reader,
		.batch = batch,
	};
	struct weave weave = { .run = sample->frames + first };
	unsigned long frame, call;

	if (!sampler->sampling.unwind_depth || !find_interpreter(lookup, &task))
		return true;

	pagefault_disable();
	oprof_arch_begin_stack(task.reader);
	frame = current_frame(&task, &call);
	if (frame) {
		memcpy(batch->native, weave.run, (depth - first) * sizeof(u64));
		weave.native = batch->native;
		weave.native_sp = oprof_frame_sp(weave.run);
		weave.native_end = batch->native + depth - first;
		weave.next = weave.run;
		weave.end = sample->frames + max(sampler->sampling.unwind_depth, depth);
		*oprof_frame_sp(weave.run) = 0;

		end_run(&weave, 0);
		follow_frames(&task, &weave, frame, call);
		/* A run with no entry has no place of its own, but encloses what came before. */
		weave.run = weave.next;
		end_run(&weave, ULONG_MAX);
		oprof_key_set_depth(&sample->key.field, weave.next - sample->frames);
		batch->has_frames = true;
	}
	pagefault_enable();

	if (batch->used > ARRAY_SIZE(batch->pool) / 2 && !batch->has_rung) {
		batch->has_rung = true;
		oprof_bell_ring(sampler->flush);
	}
	return !weave.is_cut;
}
