/* SPDX-License-Identifier: GPL-2.0 */
/* The catalog's surroundings in user space. */
#ifndef _OPROF_CATALOG_LIBC_H
#define _OPROF_CATALOG_LIBC_H

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/types.h>

#define oprof_stream	FILE
#define oprof_print	fprintf

#ifndef __printf
#define __printf(string, first) __attribute__((format(printf, string, first)))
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

#endif /* _OPROF_CATALOG_LIBC_H */
