// SPDX-License-Identifier: GPL-2.0
#include <linux/capability.h>
#include <linux/security.h>

#include "base/compat.h"
#include "session/privilege.h"
#include "source/counter.h"

int oprof_check_capability(struct oprof_why *why)
{
	kgid_t group = oprof_members_group();

	if (oprof_is_member())
		return oprof_fail(why, -EPERM,
				  "that is not yours: without CAP_PERFMON, open instances/new for a session of your own");
	if (perfmon_capable())
		return 0;
	oprof_why_set(why,
		      "profiling needs CAP_PERFMON or CAP_SYS_ADMIN in the initial user namespace: run as root");
	if (gid_valid(group))
		oprof_why_add(why, ", or ask to join group %u to profile your own programs",
			      from_kgid(&init_user_ns, group));
	return -EPERM;
}

int oprof_check_access(const struct oprof_session *session, struct oprof_why *why)
{
	return oprof_is_callers_own(session) && oprof_is_member() ? 0 : oprof_check_capability(why);
}

/* Counters are made again after hotplug by a kernel thread, so ask at the start. */
int oprof_check_security(bool kernel, struct oprof_why *why)
{
	int err;

	if (kernel && security_locked_down(LOCKDOWN_PERF))
		return oprof_fail(why, -EPERM,
				  "lockdown forbids sampling the kernel: write 0 to counters/N/kernel to sample user mode only");
	err = oprof_counter_ask_hooks();
	if (err == -ENOMEM)
		return err;
	if (err)
		return oprof_fail(why, -EPERM,
				  "a security module forbids system-wide perf events: allow them in its policy");
	if (kernel && !oprof_perf_allows_kernel())
		return oprof_fail(why, -EPERM,
				  "a security module forbids sampling the kernel: write 0 to counters/N/kernel to sample user mode only");
	return 0;
}
