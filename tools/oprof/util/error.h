/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Messages for the user, on stderr. Each gets the program's name and a newline,
 * and has its control characters escaped. %m is errno, which is preserved.
 *
 * A function that fails says why with pr_err() and returns -1 or NULL.
 */
#ifndef OPROF_UTIL_ERROR_H
#define OPROF_UTIL_ERROR_H

#include "util/base.h"

#define EXIT_USAGE	2
#define WARNINGS_MAX	5	/* of one kind */

/* Returns -1, for "return pr_err(...)". */
__printf(1, 2) int pr_err(const char *format, ...);
__printf(1, 2) void pr_warn(const char *format, ...);
/* Only the first few with one @format are shown. The rest are counted at exit. */
__printf(1, 2) void pr_warn_limited(const char *format, ...);
__printf(1, 2) void pr_info(const char *format, ...);
__printf(1, 2) __noreturn void die(const char *format, ...);

#endif
