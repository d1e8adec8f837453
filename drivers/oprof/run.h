/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Starting and stopping the sources on all CPUs, and keeping them going across
 * hotplug and suspend.
 *
 * Locks nest as: oprof_run_lock, oprof_store_lock, the CPU hotplug lock. All but
 * the first two functions need oprof_run_lock.
 */
#ifndef _OPROF_RUN_H
#define _OPROF_RUN_H

#include <linux/mutex.h>

#include "error_log.h"

struct oprof_source;

extern struct mutex oprof_run_lock;

void oprof_run_init(void);
void oprof_run_exit(void);

bool oprof_running(void);
int oprof_run_start(struct oprof_why *why);
void oprof_run_stop(void);
void oprof_run_harvest(void);
const struct oprof_source *oprof_run_source(unsigned int cpu, unsigned int counter);

#endif /* _OPROF_RUN_H */
