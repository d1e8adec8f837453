/* SPDX-License-Identifier: GPL-2.0 */
/* Sources that are timers, which need neither a PMU nor perf. */
#ifndef _OPROF_SOURCE_TIMER_H
#define _OPROF_SOURCE_TIMER_H

#include "source/source.h"

extern const struct oprof_source_ops oprof_timer_ops;

void oprof_timer_init(struct oprof_source *source);
void oprof_timer_cpu_down(struct oprof_source *source);

#endif /* _OPROF_SOURCE_TIMER_H */
