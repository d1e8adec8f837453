// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <grp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "member.h"
#include "oprofilefs.h"

void remount_oprofilefs(const char *options)
{
	if (mount(NULL, OPROFILEFS, NULL, MS_REMOUNT, options))
		err(EXIT_FAILURE, "remounting with %s", options);
}

void admit_members(void)
{
	remount_oprofilefs(format("gid=%d", MEMBERS_GROUP));
}

void act_as(uid_t user)
{
	const gid_t group = MEMBERS_GROUP;

	if (seteuid(0) || setgroups(user && user != STRANGER, &group) ||
	    setresgid(user, user, user) || setresuid(user, user, 0))
		err(EXIT_FAILURE, "acting as %u", user);
	/* Each change of ids clears both. */
	prctl(PR_SET_DUMPABLE, 1);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
}

void become(uid_t user)
{
	act_as(user);
	if (setresuid(user, user, user))
		err(EXIT_FAILURE, "becoming %u", user);
}
