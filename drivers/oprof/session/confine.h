/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a member's session may be set to. It holds whoever writes the settings. These are only
 * for a session of which oprof_is_confined() is true, and need its lock.
 */
#ifndef _OPROF_SESSION_CONFINE_H
#define _OPROF_SESSION_CONFINE_H

#include "session/session.h"

/* Give a new session settings that pass. */
void oprof_confine_init(struct oprof_session *session);
/* Check the settings after a change, which the caller undoes if this fails. */
int oprof_confine_settings(const struct oprof_session *session, struct oprof_why *why);
/* Check what is about to become filter/pid. */
int oprof_confine_processes(const struct oprof_session *session, struct pid *const *processes,
			    unsigned int count, struct oprof_why *why);
/* Fill in @target for a run that is starting. */
int oprof_confine_run(const struct oprof_session *session, struct oprof_target *target,
		      struct oprof_why *why);

#endif /* _OPROF_SESSION_CONFINE_H */
