// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <sys/fsuid.h>
#include <unistd.h>

#include "util/options.h"
#include "util/user.h"

static bool id_from_environment(const char *name, u64 *id)
{
	const char *text = getenv(name);

	return text && parse_u64(text, id) && *id < UINT32_MAX;
}

bool sudo_invoker(uid_t *uid, gid_t *gid)
{
	u64 user, group;

	if (!id_from_environment("SUDO_UID", &user) || !id_from_environment("SUDO_GID", &group) ||
	    !user || geteuid())
		return false;
	*uid = user;
	*gid = group;
	return true;
}

static void act_as(uid_t uid, gid_t gid)
{
	int saved_errno = errno;

	setfsgid(gid);
	setfsuid(uid);
	errno = saved_errno;
}

void act_as_invoker(void)
{
	uid_t uid;
	gid_t gid;

	if (sudo_invoker(&uid, &gid))
		act_as(uid, gid);
}

void act_as_self(void)
{
	act_as(geteuid(), getegid());
}
