/* SPDX-License-Identifier: GPL-2.0 */
/* Sources that are perf events, which is how the PMU is shared with its other users. */
#ifndef _OPROF_SOURCE_COUNTER_H
#define _OPROF_SOURCE_COUNTER_H

#include "source/source.h"

#ifdef CONFIG_PERF_EVENTS
const struct oprof_source_ops *oprof_counter_ops(void);
int oprof_counter_ask_hooks(void);
void oprof_counter_describe(struct seq_file *m, const struct oprof_source *source);
#else
static inline const struct oprof_source_ops *oprof_counter_ops(void)
{
	return NULL;
}

static inline int oprof_counter_ask_hooks(void)
{
	return 0;
}

static inline void oprof_counter_describe(struct seq_file *m, const struct oprof_source *source)
{
}
#endif

#endif /* _OPROF_SOURCE_COUNTER_H */
