/* SPDX-License-Identifier: GPL-2.0 */
/* Who may profile. Each check is of the current task, and returns 0 or -EPERM. */
#ifndef _OPROF_SESSION_PRIVILEGE_H
#define _OPROF_SESSION_PRIVILEGE_H

#include "session/session.h"

int oprof_check_capability(struct oprof_why *why);
/* That, or being the member whose session it is. */
int oprof_check_access(const struct oprof_session *session, struct oprof_why *why);
int oprof_check_security(bool kernel, struct oprof_why *why);

#endif /* _OPROF_SESSION_PRIVILEGE_H */
