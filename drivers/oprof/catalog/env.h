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

#include "libc.h"

#endif /* __KERNEL__ */

/* Is all of @text a number, without sign or blanks? Base 0 is C notation. */
static inline bool oprof_is_number(const char *text, unsigned int base, __u64 *value)
{
	return isxdigit((unsigned char)*text) && !kstrtou64(text, base, value);
}

#endif /* _OPROF_CATALOG_ENV_H */
