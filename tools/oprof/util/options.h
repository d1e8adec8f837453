/* SPDX-License-Identifier: GPL-2.0 */
/* Command lines. The option_*() functions end the program with EXIT_USAGE on a mistake. */
#ifndef OPROF_UTIL_OPTIONS_H
#define OPROF_UTIL_OPTIONS_H

#include <getopt.h>

#include "util/base.h"

/*
 * getopt_long(), with the short options taken from @options: any whose value is
 * a letter. -h and --help print @help and exit, unless @options has them. Returns
 * -1 after the last option. perf's spellings are taken too: see util/perf_options.h.
 * option_next_ordered() stops at the first operand.
 */
int option_next(int argc, char **argv, const struct option *options, const char *help);
int option_next_ordered(int argc, char **argv, const struct option *options, const char *help);

__printf(1, 2) __noreturn void usage_error(const char *format, ...);

/* @name is the option as the message should show it, such as "--keep". */
u64 option_number(const char *name, const char *text, u64 lowest, u64 highest);
/* Seconds, or a number and one of ms, s, m, h and d. Returns nanoseconds, above 0. */
u64 option_duration(const char *name, const char *text);
/* For those, and for "". Otherwise 0. */
double seconds_in_unit(const char *suffix);
/* The position of @text in @choices, which ends with NULL. */
unsigned int option_choice(const char *name, const char *text, const char *const *choices);

/* The whole of @text as a decimal or 0x number. */
bool parse_u64(const char *text, u64 *value);

#endif
