/* SPDX-License-Identifier: GPL-2.0 */
/* What perf's long options are here. A command's own option of the same name comes first. */
#ifndef OPROF_UTIL_PERF_OPTIONS_H
#define OPROF_UTIL_PERF_OPTIONS_H

#include "util/base.h"

/**
 * struct perf_option - one of perf's spellings
 * @name: without its dashes
 * @ours: the option that it stands for, in any command that has that; or NULL
 * @is_list: each item between commas is a value for @ours
 * @advice: without @ours: what to type. Without this too, it asks for what is done anyway.
 */
struct perf_option {
	const char *name;
	const char *ours;
	bool is_list;
	const char *advice;
};

/* For an argument like "--dsos=libc.so.6"; or NULL. */
const struct perf_option *perf_option_find(const char *command, const char *argument);

#endif
