/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Members are the users in the group that oprofilefs was mounted with, unless they have
 * CAP_PERFMON. They may profile their own programs, within limits that their sessions share.
 */
#ifndef _OPROF_SESSION_MEMBER_H
#define _OPROF_SESSION_MEMBER_H

#include <linux/capability.h>
#include <linux/err.h>
#include <linux/list.h>
#include <linux/user_namespace.h>

#include "base/quota.h"
#include "source/target.h"

/**
 * struct oprof_member - a member who has sessions
 * @link: on the list in member.c, whose lock also guards @sessions
 * @uid: who
 * @sessions: those that have not been freed yet
 * @memory: for their unwind tables and open text files
 * @pace: their samples
 */
struct oprof_member {
	struct list_head link;
	kuid_t uid;
	unsigned int sessions;
	struct oprof_quota memory;
	struct oprof_pace __percpu *pace;
};

/* Lacking the capabilities is no denial here, so it is not audited. */
static inline bool oprof_is_privileged(void)
{
	return ns_capable_noaudit(&init_user_ns, CAP_PERFMON) ||
	       ns_capable_noaudit(&init_user_ns, CAP_SYS_ADMIN);
}

#ifdef CONFIG_OPROF_MEMBERS

/* It is invalid while there are no members. */
kgid_t oprof_members_group(void);
void oprof_members_set_group(kgid_t gid);
/* Whether the current task is one. */
bool oprof_is_member(void);

/* Count one more session of the current task's, or return an ERR_PTR. */
struct oprof_member *oprof_member_get(struct oprof_why *why);
void oprof_member_put(struct oprof_member *member);
unsigned int oprof_member_rate(void);

#else

static inline kgid_t oprof_members_group(void)
{
	return INVALID_GID;
}

static inline void oprof_members_set_group(kgid_t gid)
{
}

static inline bool oprof_is_member(void)
{
	return false;
}

static inline struct oprof_member *oprof_member_get(struct oprof_why *why)
{
	return ERR_PTR(-EPERM);
}

static inline void oprof_member_put(struct oprof_member *member)
{
}

#endif

#endif /* _OPROF_SESSION_MEMBER_H */
