/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The source of off-cpu: probes on the scheduler's tracepoints. They are for all CPUs,
 * since a task can come back on any, so they last from a run's start to its end.
 */
#ifndef _OPROF_SOURCE_SCHEDULER_H
#define _OPROF_SOURCE_SCHEDULER_H

#include "source/source.h"

#ifdef CONFIG_OPROF_OFF_CPU

const struct oprof_source_ops *oprof_scheduler_ops(void);
/* @sampling outlasts the run. */
int oprof_scheduler_attach(struct oprof_store *store, const struct oprof_sampling *sampling);
/* These do nothing unless it is attached: once the sources are armed, and once they are closed. */
void oprof_scheduler_start(struct oprof_store *store);
void oprof_scheduler_detach(struct oprof_store *store);

#else

static inline const struct oprof_source_ops *oprof_scheduler_ops(void)
{
	return NULL;
}

static inline int oprof_scheduler_attach(struct oprof_store *store,
					 const struct oprof_sampling *sampling)
{
	return -EOPNOTSUPP;
}

static inline void oprof_scheduler_start(struct oprof_store *store)
{
}

static inline void oprof_scheduler_detach(struct oprof_store *store)
{
}

#endif

#endif /* _OPROF_SOURCE_SCHEDULER_H */
