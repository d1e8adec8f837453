// SPDX-License-Identifier: GPL-2.0
#include <linux/capability.h>
#include <linux/security.h>

#include "base/compat.h"
#include "session/privilege.h"
#include "source/counter.h"

int oprof_check_capability(struct oprof_why *why)
{
	if (perfmon_capable())
		return 0;
	return oprof_fail(why, -EPERM,
			  "profiling needs CAP_PERFMON or CAP_SYS_ADMIN in the initial user namespace: run as root");
}

/* Counters are made again after hotplug by a kernel thread, so ask at the start. */
int oprof_check_security(bool kernel, struct oprof_why *why)
{
	if (kernel && security_locked_down(LOCKDOWN_PERF))
		return oprof_fail(why, -EPERM,
				  "lockdown forbids sampling the kernel: write 0 to counters/N/kernel to sample user mode only");
	if (!oprof_counter_permitted())
		return oprof_fail(why, -EPERM,
				  "a security module forbids system-wide perf events: allow them in its policy");
	if (kernel && !oprof_perf_allows_kernel())
		return oprof_fail(why, -EPERM,
				  "a security module forbids sampling the kernel: write 0 to counters/N/kernel to sample user mode only");
	return 0;
}
