// SPDX-License-Identifier: GPL-2.0
/* as_user UID GROUP COMMAND...: run it as that user, whose one other group is GROUP. */
#include <err.h>
#include <grp.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	gid_t group;
	uid_t user;

	if (argc < 4)
		errx(EXIT_FAILURE, "usage: as_user UID GROUP COMMAND...");
	user = strtoul(argv[1], NULL, 10);
	group = strtoul(argv[2], NULL, 10);
	if (setgroups(1, &group) || setgid(user) || setuid(user))
		err(EXIT_FAILURE, "cannot become %u", user);
	execvp(argv[3], argv + 3);
	err(EXIT_FAILURE, "%s", argv[3]);
}
