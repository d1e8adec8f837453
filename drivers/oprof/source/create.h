/* SPDX-License-Identifier: GPL-2.0 */
/* Getting a perf event that counts what was asked for, or a sentence on why not. */
#ifndef _OPROF_SOURCE_CREATE_H
#define _OPROF_SOURCE_CREATE_H

#include <linux/perf_event.h>

#include "source/source.h"

int oprof_counter_probe(u32 type, u64 config, unsigned int cpu);
struct perf_event *oprof_counter_create(struct oprof_source *source, struct perf_event_attr *attr,
					perf_overflow_handler_t handler, const char *name,
					struct oprof_why *why);

#endif /* _OPROF_SOURCE_CREATE_H */
