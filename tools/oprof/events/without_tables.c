// SPDX-License-Identifier: GPL-2.0
/* REPORT=0 has no room for the tables, so it relies on the driver's. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "control/driver.h"
#include "events/check.h"
#include "util/options.h"

static const char help[] =
"Usage: oprof list [PATTERN]\n"
"\n"
"Show the lines of the driver's list of events that contain PATTERN.\n"
"This build has no tables of its own.\n";

int events_check(const char *const *specs, unsigned int nr, bool stacks)
{
	return 0;
}

int cmd_list(int argc, char **argv)
{
	static const struct option options[] = { {} };
	int status = EXIT_FAILURE;
	char *text, *rest;
	int fs;

	option_next(argc, argv, options, help);
	if (argc - optind > 1)
		usage_error("list takes one pattern");
	fs = driver_open();
	text = fs < 0 ? NULL : driver_read(fs, "events");

	for (rest = text; rest;) {
		const char *line = strsep(&rest, "\n");

		if (strcasestr(line, argv[optind] ?: "")) {
			puts(line);
			status = EXIT_SUCCESS;
		}
	}
	free(text);
	return status;
}
