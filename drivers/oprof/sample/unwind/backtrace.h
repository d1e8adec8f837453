/* SPDX-License-Identifier: GPL-2.0 */
/* Adding the callers to a sample. */
#ifndef _OPROF_SAMPLE_UNWIND_BACKTRACE_H
#define _OPROF_SAMPLE_UNWIND_BACKTRACE_H

#include "sample/sampler.h"

bool oprof_backtrace_kernel(struct oprof_context *context, struct oprof_sample *sample,
			    struct pt_regs *regs, unsigned int limit);
int oprof_backtrace_user(struct oprof_context *context, struct oprof_lookup *lookup,
			 struct oprof_sample *sample, struct pt_regs *regs, unsigned int limit);

#endif /* _OPROF_SAMPLE_UNWIND_BACKTRACE_H */
