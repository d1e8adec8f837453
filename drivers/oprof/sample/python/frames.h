/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Putting a thread's Python frames among its native ones. They come in runs, one for
 * each time that C code has called the interpreter. A run leaves something on the C
 * stack, and goes in as the callers of the native frame that has that. So the frame
 * that was sampled stays the innermost.
 */
#ifndef _OPROF_SAMPLE_PYTHON_FRAMES_H
#define _OPROF_SAMPLE_PYTHON_FRAMES_H

#include "sample/sampler.h"

bool oprof_python_add_frames(struct oprof_sampler *sampler, struct oprof_context *context,
			     struct oprof_lookup *lookup, struct pt_regs *regs, unsigned int first);

#endif /* _OPROF_SAMPLE_PYTHON_FRAMES_H */
