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
	char *text;

	if (vasprintf(&text, format, args) < 0)
		text = NULL;
	flockfile(stderr);
	fprintf(stderr, "%s: %s", program_invocation_short_name, level);
	fputs_escaped(text ?: format, "", stderr);
	fputc('\n', stderr);
	funlockfile(stderr);
	free(text);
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

static u32 nr_withheld;

static void count_withheld(void)
{
	pr_warn("%u more such warnings are not shown", nr_withheld);
}

void pr_warn_limited(const char *format, ...)
{
	static struct kind {
		const char *format;
		u32 count;
	} kinds[16];
	struct kind *kind = kinds;
	va_list args;

	while (kind->format && kind->format != format && kind < kinds + ARRAY_SIZE(kinds) - 1)
		kind++;
	kind->format = format;
	if (kind->count++ >= WARNINGS_MAX) {
		if (!nr_withheld++)
			atexit(count_withheld);
		return;
	}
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
