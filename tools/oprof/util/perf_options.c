// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "util/perf_options.h"

#define TEXT_ONLY	"the views are text, and 'oprof export -o flame.html' makes a page to click in"
#define UPWARDS		"use 'oprof report --tree --callers NAME', with '*' for every function"

static const struct perf_option perf_options[] = {
	{ .name = "stdio" },
	{ .name = "stdio2" },
	{ .name = "header" },
	{ .name = "demangle" },
	{ .name = "no-children" },
	{ .name = "no-inline" },
	{ .name = "show-nr-samples" },
	{ "children",		.ours = "total" },
	{ "show-total-period",	.ours = "absolute" },
	{ "percent-limit",	.ours = "threshold" },
	{ "sort",		.ours = "by" },
	{ "symfs",		.ours = "sysroot" },
	{ "stdio-color",	.ours = "color" },
	{ "dsos",		.ours = "image", .is_list = true },
	{ "comms",		.ours = "command", .is_list = true },
	{ "symbols",		.ours = "function", .is_list = true },
	{ "tui",		.advice = TEXT_ONLY },
	{ "gtk",		.advice = TEXT_ONLY },
	{ "inverted",		.advice = UPWARDS },
	{ "hierarchy",		.advice = "use 'oprof report --by command,image,function', or --tree" },
	{ "fields",		.advice = "--by chooses the names in a row, and --json has every figure" },
	{ "field-separator",	.advice = "--json is the format for programs" },
	{ "parent",		.advice = "--under NAME keeps the samples that have NAME in their stack" },
	{ "max-stack",		.advice = "'oprof record --depth N' limits stacks, and -t PCT prunes a tree" },
	{ "symbol",		.advice = "use 'oprof annotate NAME', or --function NAME in a report" },
};

static bool shows_profiles(const char *command)
{
	static const char *const commands[] = { "report", "annotate", "diff", "top" };

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (!strcmp(command, commands[i]))
			return true;
	return false;
}

const struct perf_option *perf_option_find(const char *command, const char *argument)
{
	size_t length;

	if (!shows_profiles(command) || strncmp(argument, "--", 2) != 0)
		return NULL;
	argument += 2;
	length = strcspn(argument, "=");
	for (size_t i = 0; i < ARRAY_SIZE(perf_options); i++)
		if (!strncmp(perf_options[i].name, argument, length) && !perf_options[i].name[length])
			return &perf_options[i];
	return NULL;
}
