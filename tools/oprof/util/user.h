/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Under sudo, files are made with the invoking user's identity: they own the
 * result, and a link that they planted leads nowhere that they cannot write.
 */
#ifndef OPROF_UTIL_USER_H
#define OPROF_UTIL_USER_H

#include <sys/types.h>

#include "util/base.h"

/* Returns false, and changes nothing, unless this is root under another user's sudo. */
bool sudo_invoker(uid_t *uid, gid_t *gid);

/* These switch the filesystem uid and gid. They do not nest, and do nothing without sudo. */
void act_as_invoker(void);
void act_as_self(void);

#endif
