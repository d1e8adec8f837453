// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "legacy/launcher.h"
#include "util/error.h"

#define OPTIONS_MAX 26

static const struct option common_options[] = {
	{ "help",	no_argument,	NULL, 'h' },
	{ "usage",	no_argument,	NULL, 'u' },
	{ "version",	no_argument,	NULL, 'v' },
};

int launcher_option_next(int argc, char **argv, const struct option *options, const char *help)
{
	char letters[2 * OPTIONS_MAX + 3] = "+:", *end = letters + 2;
	struct option all[OPTIONS_MAX + 1] = {};
	size_t count = ARRAY_SIZE(common_options);
	int option;

	memcpy(all, common_options, sizeof(common_options));
	while (options->name && count < OPTIONS_MAX)
		all[count++] = *options++;
	for (size_t i = 0; i < count; i++) {
		*end++ = (char)all[i].val;
		if (all[i].has_arg)
			*end++ = ':';
	}
	opterr = 0;
	option = getopt_long(argc, argv, letters, all, NULL);

	if (option == ':')
		die("%s needs a value", argv[optind - 1]);
	if (option == '?' && optopt && strncmp(argv[optind - 1], "--", 2) != 0)
		die("there is no option -%c; try --help", optopt);
	if (option == '?')
		die("there is no option %s; try --help", argv[optind - 1]);
	if (option == 'v')
		printf("%s: oprof " OPROF_VERSION "\n", program_invocation_short_name);
	else if (option == 'h' || option == 'u')
		fputs(help, stdout);
	else
		return option;
	exit(0);
}
