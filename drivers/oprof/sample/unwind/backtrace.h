/* SPDX-License-Identifier: GPL-2.0 */
/* Adding the callers to a sample. */
#ifndef _OPROF_SAMPLE_UNWIND_BACKTRACE_H
#define _OPROF_SAMPLE_UNWIND_BACKTRACE_H

#include "sample/sampler.h"

bool oprof_backtrace_kernel(struct oprof_context *context, struct oprof_sample *sample,
			    struct pt_regs *regs, unsigned int limit);
enum oprof_walk_end oprof_backtrace_user(struct oprof_sampler *sampler,
					 struct oprof_context *context, struct oprof_lookup *lookup,
					 struct pt_regs *regs, const struct oprof_range *range);

#endif /* _OPROF_SAMPLE_UNWIND_BACKTRACE_H */
