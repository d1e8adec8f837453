/* SPDX-License-Identifier: GPL-2.0 */
/* Getting a perf event that counts what was asked for, or a sentence on why not. */
#ifndef _OPROF_SOURCE_CREATE_H
#define _OPROF_SOURCE_CREATE_H

#include <linux/perf_event.h>

#include "source/source.h"

struct perf_event_attr oprof_counter_attr(const struct oprof_request *request,
					  const struct oprof_encoding *encoding);
int oprof_counter_probe(u32 type, u64 config, unsigned int cpu, struct task_struct *task);
struct perf_event *oprof_counter_create(struct oprof_source *source, struct task_struct *task,
					struct perf_event_attr *attr,
					perf_overflow_handler_t handler, const char *name,
					struct oprof_why *why);

#endif /* _OPROF_SOURCE_CREATE_H */
