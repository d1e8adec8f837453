// SPDX-License-Identifier: GPL-2.0
/*
 * as_nobody [--perfmon] COMMAND...: run it without privilege, or with only
 * CAP_PERFMON. BusyBox may be built without su.
 */
#include <err.h>
#include <grp.h>
#include <linux/capability.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define NOBODY 65534

static void hand_down_perfmon(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[2] = {};

	sets[CAP_TO_INDEX(CAP_PERFMON)].permitted = CAP_TO_MASK(CAP_PERFMON);
	sets[CAP_TO_INDEX(CAP_PERFMON)].inheritable = CAP_TO_MASK(CAP_PERFMON);
	if (syscall(SYS_capset, &header, sets) ||
	    prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, CAP_PERFMON, 0, 0))
		err(EXIT_FAILURE, "cannot keep CAP_PERFMON");
}

int main(int argc, char **argv)
{
	bool perfmon = argc > 1 && !strcmp(argv[1], "--perfmon");

	if (argc < 2 + perfmon)
		errx(EXIT_FAILURE, "usage: as_nobody [--perfmon] COMMAND...");
	if (prctl(PR_SET_KEEPCAPS, perfmon) || setgroups(0, NULL) || setgid(NOBODY) ||
	    setuid(NOBODY))
		err(EXIT_FAILURE, "cannot become nobody");
	if (perfmon)
		hand_down_perfmon();
	argv += perfmon;
	execvp(argv[1], argv + 1);
	err(EXIT_FAILURE, "%s", argv[1]);
}
