/* SPDX-License-Identifier: GPL-2.0 */
/* Keeping runs going while CPUs come and go, and across suspend. */
#ifndef _OPROF_SESSION_HOTPLUG_H
#define _OPROF_SESSION_HOTPLUG_H

#include "session/run.h"

int oprof_hotplug_init(void);
void oprof_hotplug_exit(void);

/* For the life of a session. Not under its lock, which nests inside the notifier's. */
void oprof_hotplug_attach(struct oprof_session *session);
void oprof_hotplug_detach(struct oprof_session *session);

/* For the life of a run. */
int oprof_hotplug_watch(struct oprof_run *run);
void oprof_hotplug_unwatch(struct oprof_run *run);

#endif /* _OPROF_SESSION_HOTPLUG_H */
