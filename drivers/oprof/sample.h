/* SPDX-License-Identifier: GPL-2.0 */
/* Taking one sample: from a source's interrupt to a row in this CPU's batch. */
#ifndef _OPROF_SAMPLE_H
#define _OPROF_SAMPLE_H

#include "stats.h"

struct oprof_sampler;
struct oprof_source;
struct pt_regs;

void oprof_sample_take(const struct oprof_source *source, struct pt_regs *regs, u64 weight);
void oprof_sample_drop(const struct oprof_source *source, enum oprof_stat cause);
void oprof_sample_finish_deferred(struct oprof_sampler *sampler);

#endif /* _OPROF_SAMPLE_H */
