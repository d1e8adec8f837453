// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "util/error.h"
#include "util/escape.h"

static __printf(2, 0) void print_message(const char *level, const char *format, va_list args)
{
	int saved_errno = errno;
	char text[8192];

	vsnprintf(text, sizeof(text), format, args);
	fprintf(stderr, "%s: %s", program_invocation_short_name, level);
	fputs_escaped(text, "", stderr);
	fputc('\n', stderr);
	errno = saved_errno;
}

int pr_err(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_message("", format, args);
	va_end(args);
	return -1;
}

void pr_warn(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_message("warning: ", format, args);
	va_end(args);
}

void pr_info(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_message("", format, args);
	va_end(args);
}

void die(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_message("", format, args);
	va_end(args);
	exit(EXIT_FAILURE);
}
