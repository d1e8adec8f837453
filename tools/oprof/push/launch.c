// SPDX-License-Identifier: GPL-2.0
/* All of "oprof push" that is in oprof itself. */
#include <errno.h>
#include <libgen.h>
#include <unistd.h>

#include "commands.h"
#include "util/alloc.h"
#include "util/error.h"

#define PUSHER "oprof-push"

int cmd_push(int argc, char **argv)
{
	/* Where it is built, and where it is installed. */
	static const char *const places[] = { ".", "../libexec/oprof" };
	char *self = realpath("/proc/self/exe", NULL);
	const char *folder;

	if (!self)
		die("cannot find " PUSHER " without /proc/self/exe: %m");
	folder = dirname(self);
	argv[0] = PUSHER;
	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		char *path = xasprintf("%s/%s/" PUSHER, folder, places[i]);

		execv(path, argv);
		if (errno != ENOENT)
			die("cannot run %s: %m", path);
		free(path);
	}
	die("'push' is not in this build of oprof: it needs libcurl's headers when it is built");
}
