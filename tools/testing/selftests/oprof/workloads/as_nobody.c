// SPDX-License-Identifier: GPL-2.0
/* as_nobody COMMAND...: run it without privilege. BusyBox may be built without su. */
#include <err.h>
#include <grp.h>
#include <stdlib.h>
#include <unistd.h>

#define NOBODY 65534

int main(int argc, char **argv)
{
	if (argc < 2)
		errx(EXIT_FAILURE, "usage: as_nobody COMMAND...");
	if (setgroups(0, NULL) || setgid(NOBODY) || setuid(NOBODY))
		err(EXIT_FAILURE, "cannot become nobody");
	execvp(argv[1], argv + 1);
	err(EXIT_FAILURE, "%s", argv[1]);
}
