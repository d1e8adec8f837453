/* SPDX-License-Identifier: GPL-2.0 */
/* Which runs have hardware counters, to tell a run that finds none free. */
#ifndef _OPROF_SESSION_HOLDERS_H
#define _OPROF_SESSION_HOLDERS_H

#include "session/run.h"

void oprof_holders_add(struct oprof_run *run);
void oprof_holders_remove(struct oprof_run *run);
/* Add to @why the sessions that have counters on @cpu. */
void oprof_holders_blame(unsigned int cpu, struct oprof_why *why);

#endif /* _OPROF_SESSION_HOLDERS_H */
