// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "util/alloc.h"
#include "util/error.h"
#include "util/options.h"
#include "util/perf_options.h"

#define OPTIONS_MAX	64
#define OPTION_HELP	0x7fff
#define OPTION_IDLE	0x7ffe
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

static const struct option *find_option(const struct option *options, const char *name)
{
	for (; options->name; options++)
		if (!strcmp(options->name, name))
			return options;
	return NULL;
}

/* Only those that were typed in full are added, so that ours can be abbreviated as before. */
static void add_perf_options(struct option *all, int count, int argc, char **argv)
{
	for (int i = 1; i < argc && count <= OPTIONS_MAX; i++) {
		const struct perf_option *perf = perf_option_find(argv[0], argv[i]);
		const struct option *ours;

		if (!perf || perf->advice || find_option(all, perf->name))
			continue;
		ours = perf->ours ? find_option(all, perf->ours) : NULL;
		if (ours)
			all[count++] = (struct option){ perf->name, ours->has_arg, ours->flag, ours->val };
		else if (!perf->ours)
			all[count++] = (struct option){ perf->name, no_argument, NULL, OPTION_IDLE };
	}
}

static bool takes_list(const char *command, const struct option *option)
{
	char *argument = xasprintf("--%s", option->name);
	const struct perf_option *perf = perf_option_find(command, argument);

	free(argument);
	return perf && perf->is_list;
}

/* getopt_long(), which passes over idle options, and returns a list's option for each item. */
static int get_option(int argc, char **argv, const char *letters, const struct option *all)
{
	static char *rest_of_list;
	static int option;
	int found = -1;

	if (!rest_of_list) {
		do {
			found = -1;
			option = getopt_long(argc, argv, letters, all, &found);
		} while (option == OPTION_IDLE);
	}
	if (found >= 0 && takes_list(argv[0], &all[found]))
		rest_of_list = optarg;
	if (rest_of_list)
		optarg = strsep(&rest_of_list, ",");
	return option;
}

static __noreturn void refuse_option(const char *command, const char *argument)
{
	const struct perf_option *perf = perf_option_find(command, argument);

	usage_error("%s has no option %s; %s", command, argument,
		    perf && perf->advice ? perf->advice : "try --help");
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
	add_perf_options(all, count + 1, argc, argv);

	opterr = 0;
	optopt = 0;
	option = get_option(argc, argv, letters, all);
	if (option == OPTION_HELP || (option == '?' && optopt == 'h')) {
		fputs(help, stdout);
		exit(0);
	}
	if (option == ':')
		usage_error("%s needs a value", argv[optind - 1]);
	if (option == '?' && optopt && strncmp(argv[optind - 1], "--", 2) != 0)
		usage_error("%s has no option -%c; try --help", basename(argv[0]), optopt);
	if (option == '?')
		refuse_option(basename(argv[0]), argv[optind - 1]);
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
