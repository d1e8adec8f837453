// SPDX-License-Identifier: GPL-2.0
#include <linux/cred.h>
#include <linux/moduleparam.h>
#include <linux/percpu.h>
#include <linux/slab.h>

#include "base/error_log.h"
#include "session/member.h"

static unsigned int max_member_sessions = 4;
module_param(max_member_sessions, uint, 0644);
MODULE_PARM_DESC(max_member_sessions, "How many sessions each member can have");

static unsigned int max_member_rate = 40000;
module_param(max_member_rate, uint, 0644);
MODULE_PARM_DESC(max_member_rate, "How many samples a second each member can take on a CPU");

static unsigned int max_member_mib = 128;
module_param(max_member_mib, uint, 0644);
MODULE_PARM_DESC(max_member_mib, "How many MiB a member's unwind tables and open files can take");

static gid_t group = -1;

static DEFINE_MUTEX(members_lock);
static LIST_HEAD(members);

kgid_t oprof_members_group(void)
{
	return KGIDT_INIT(READ_ONCE(group));
}

void oprof_members_set_group(kgid_t gid)
{
	WRITE_ONCE(group, __kgid_val(gid));
}

bool oprof_is_member(void)
{
	kgid_t gid = oprof_members_group();

	return gid_valid(gid) && current_user_ns() == &init_user_ns && in_group_p(gid) &&
	       !oprof_is_privileged();
}

static struct oprof_member *find_or_add(kuid_t uid)
{
	struct oprof_member *member;

	list_for_each_entry(member, &members, link)
		if (uid_eq(member->uid, uid))
			return member;

	member = kzalloc(sizeof(*member), GFP_KERNEL_ACCOUNT);
	if (!member)
		return NULL;
	member->pace = alloc_percpu_gfp(struct oprof_pace, GFP_KERNEL_ACCOUNT);
	if (!member->pace) {
		kfree(member);
		return NULL;
	}
	member->uid = uid;
	member->memory.mib = &max_member_mib;
	member->memory.parameter = "max_member_mib";
	member->memory.error = -EDQUOT;
	list_add(&member->link, &members);
	return member;
}

struct oprof_member *oprof_member_get(struct oprof_why *why)
{
	unsigned int limit = READ_ONCE(max_member_sessions), sessions;
	struct oprof_member *member;

	mutex_lock(&members_lock);
	member = find_or_add(current_euid());
	sessions = member ? ++member->sessions : 0;
	mutex_unlock(&members_lock);

	if (sessions <= limit)
		return member ?: ERR_PTR(-ENOMEM);
	oprof_member_put(member);
	return ERR_PTR(oprof_fail(why, -EDQUOT,
				  "you have the %u sessions that the module parameter \"max_member_sessions\" allows: end one",
				  limit));
}

void oprof_member_put(struct oprof_member *member)
{
	mutex_lock(&members_lock);
	if (!--member->sessions) {
		list_del(&member->link);
		free_percpu(member->pace);
		kfree(member);
	}
	mutex_unlock(&members_lock);
}

unsigned int oprof_member_rate(void)
{
	return READ_ONCE(max_member_rate);
}
