/* SPDX-License-Identifier: GPL-2.0 */
/* Opening, arming and closing a run's sources. All of it needs the session's lock. */
#ifndef _OPROF_SESSION_SOURCES_H
#define _OPROF_SESSION_SOURCES_H

#include "session/run.h"

int oprof_sources_open(struct oprof_run *run, unsigned int cpu, struct oprof_why *why);
void oprof_sources_arm(struct oprof_run *run, unsigned int cpu);
void oprof_sources_close(struct oprof_run *run, unsigned int cpu);

int oprof_sources_open_all(struct oprof_run *run, struct oprof_why *why);
void oprof_sources_close_all(struct oprof_run *run);

#endif /* _OPROF_SESSION_SOURCES_H */
