// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "util/alloc.h"
#include "util/error.h"
#include "util/options.h"

#define OPTIONS_MAX	64
#define OPTION_HELP	0x7fff
#define DURATION_MAX	(3650 * 86400.0)

void usage_error(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	if (vasprintf(&text, format, args) < 0)
		die("out of memory");
	va_end(args);
	pr_err("%s", text);
	exit(EXIT_USAGE);
}

static int next_option(int argc, char **argv, const struct option *options, const char *help,
		       const char *mode)
{
	struct option all[OPTIONS_MAX + 2] = {};
	char letters[3 * OPTIONS_MAX + 4] = {};
	char *end = stpcpy(letters, mode);
	int count, option;

	for (count = 0; count < OPTIONS_MAX && options[count].name; count++) {
		all[count] = options[count];
		if (all[count].flag || all[count].val > 'z' || !isalpha(all[count].val))
			continue;
		*end++ = (char)all[count].val;
		for (int i = 0; i < all[count].has_arg; i++)
			*end++ = ':';
	}
	all[count] = (struct option){ "help", no_argument, NULL, OPTION_HELP };

	opterr = 0;
	optopt = 0;
	option = getopt_long(argc, argv, letters, all, NULL);
	if (option == OPTION_HELP || (option == '?' && optopt == 'h')) {
		fputs(help, stdout);
		exit(0);
	}
	if (option == ':')
		usage_error("%s needs a value", argv[optind - 1]);
	if (option == '?' && optopt && strncmp(argv[optind - 1], "--", 2) != 0)
		usage_error("%s has no option -%c; try --help", basename(argv[0]), optopt);
	if (option == '?')
		usage_error("%s has no option %s; try --help", basename(argv[0]), argv[optind - 1]);
	return option;
}

int option_next(int argc, char **argv, const struct option *options, const char *help)
{
	return next_option(argc, argv, options, help, ":");
}

int option_next_ordered(int argc, char **argv, const struct option *options, const char *help)
{
	return next_option(argc, argv, options, help, "+:");
}

bool parse_u64(const char *text, u64 *value)
{
	char *end;

	if (!isdigit((u8)text[0]))
		return false;
	errno = 0;
	*value = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	return !errno && !*end;
}

u64 option_number(const char *name, const char *text, u64 lowest, u64 highest)
{
	u64 value;

	if (!parse_u64(text, &value) || value < lowest || value > highest)
		usage_error("%s takes a number from %llu to %llu, not '%s'", name, lowest, highest,
			    text);
	return value;
}

double seconds_in_unit(const char *suffix)
{
	static const struct {
		const char *suffix;
		double seconds;
	} units[] = {
		{ "", 1 }, { "ms", 0.001 }, { "s", 1 }, { "m", 60 }, { "h", 3600 }, { "d", 86400 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		if (!strcmp(suffix, units[i].suffix))
			return units[i].seconds;
	return 0;
}

u64 option_duration(const char *name, const char *text)
{
	char *suffix;
	double seconds = strtod(text, &suffix);

	seconds *= seconds_in_unit(suffix);
	if (seconds >= 0.001 && seconds <= DURATION_MAX)
		return (u64)(seconds * 1e9);
	usage_error("%s takes a time from 1ms to 3650d, such as 10, 0.5 or 5m, not '%s'", name,
		    text);
}

unsigned int option_choice(const char *name, const char *text, const char *const *choices)
{
	char list[512] = "";

	for (unsigned int i = 0; choices[i]; i++) {
		size_t used = strlen(list);

		if (!strcmp(text, choices[i]))
			return i;
		snprintf(list + used, sizeof(list) - used, "%s%s",
			 !i ? "" : choices[i + 1] ? ", " : " or ", choices[i]);
	}
	usage_error("%s takes %s, not '%s'", name, list, text);
}
