/* SPDX-License-Identifier: GPL-2.0 */
/* The little that the catalog needs from the kernel, or from libc. */
#ifndef _OPROF_CATALOG_ENV_H
#define _OPROF_CATALOG_ENV_H

#include <linux/perf_event.h>
#include <linux/types.h>

#ifdef __KERNEL__

#include <linux/ctype.h>
#include <linux/errno.h>
#include <linux/kernel.h>
#include <linux/seq_file.h>
#include <linux/string.h>

#define oprof_stream	struct seq_file
#define oprof_print	seq_printf

#else

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define oprof_stream	FILE
#define oprof_print	fprintf

#ifndef __printf
#define __printf(string, first) __attribute__((__format__(__printf__, string, first)))
#endif

#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#endif

static inline int kstrtou64(const char *text, unsigned int base, __u64 *value)
{
	char *end;

	errno = 0;
	*value = strtoull(text, &end, (int)base);
	if (end == text || *end)
		return -EINVAL;
	return -errno;
}

#endif /* __KERNEL__ */

/* Is all of @text a number, without sign or blanks? Base 0 is C notation. */
static inline bool oprof_is_number(const char *text, unsigned int base, __u64 *value)
{
	return isxdigit((unsigned char)*text) && !kstrtou64(text, base, value);
}

#endif /* _OPROF_CATALOG_ENV_H */
