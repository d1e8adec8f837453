/* SPDX-License-Identifier: GPL-2.0 */
/* Which tasks and CPUs are sampled. These are settings: see settings.h. */
#ifndef _OPROF_FILTER_H
#define _OPROF_FILTER_H

#include <linux/types.h>

bool oprof_filter_on_tasks(void);
bool oprof_filter_admits_current(void);
bool oprof_filter_admits_cpu(unsigned int cpu);
void oprof_filter_clear(void);

#endif /* _OPROF_FILTER_H */
