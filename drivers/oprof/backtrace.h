/* SPDX-License-Identifier: GPL-2.0 */
/* Adding the callers to a sample, up to backtrace_depth frames in all. */
#ifndef _OPROF_BACKTRACE_H
#define _OPROF_BACKTRACE_H

#include "sampler.h"

bool oprof_backtrace_kernel(struct oprof_context *context, struct oprof_sample *sample,
			    struct pt_regs *regs);
int oprof_backtrace_user(struct oprof_context *context, struct oprof_lookup *lookup,
			 struct oprof_sample *sample, struct pt_regs *regs);

#endif /* _OPROF_BACKTRACE_H */
