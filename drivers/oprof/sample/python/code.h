/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reading the objects of the current task's CPython. None of it is trusted: it is read
 * as a stack is, with page faults disabled, and every loop has a limit.
 */
#ifndef _OPROF_SAMPLE_PYTHON_CODE_H
#define _OPROF_SAMPLE_PYTHON_CODE_H

#include "sample/python/batch.h"
#include "sample/unwind/arch.h"

/* A str that has been checked. */
struct oprof_python_string {
	unsigned long data;
	struct oprof_python_text text;
};

/**
 * struct oprof_python_task - a task's interpreter, for one sample
 * @thread: the task
 * @offsets: from its unwind table
 * @evaluator: the address that those count from
 * @reader: for its memory
 * @batch: where its functions go
 * @file: that of the last frame, which the next is likely to share
 * @file_object: its address, or 0
 * @file_hash: of it and of the process
 */
struct oprof_python_task {
	struct task_struct *thread;
	const struct oprof_python *offsets;
	unsigned long evaluator;
	struct oprof_stack_reader *reader;
	struct oprof_python_batch *batch;
	struct oprof_python_string file;
	unsigned long file_object;
	u64 file_hash;
};

static __always_inline bool oprof_python_read(const struct oprof_python_task *task,
					      unsigned long address, unsigned long *value)
{
	return oprof_arch_read_stack(task->reader, address, sizeof(*value), value);
}

/* For a member that is narrower than a word: it comes back in the low bits. */
static __always_inline bool oprof_python_read_part(const struct oprof_python_task *task,
						   unsigned long address, unsigned long *value)
{
	if (!oprof_python_read(task, ALIGN_DOWN(address, sizeof(*value)), value))
		return false;
	*value >>= address % sizeof(*value) * BITS_PER_BYTE;
	return true;
}

unsigned int oprof_python_identify(struct oprof_python_task *task, unsigned long code);

#endif /* _OPROF_SAMPLE_PYTHON_CODE_H */
