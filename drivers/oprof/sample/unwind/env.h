/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts that the tool shares need from the kernel, or from libc. */
#ifndef _OPROF_SAMPLE_UNWIND_ENV_H
#define _OPROF_SAMPLE_UNWIND_ENV_H

#include <linux/oprof.h>

#ifdef __KERNEL__

#include <linux/elf.h>
#include <linux/kernel.h>

#define oprof_addr_t	unsigned long

#else

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>

/* The tool may be narrower than the task. */
#define oprof_addr_t	__u64
#define likely(x)	__builtin_expect(!!(x), 1)
#define unlikely(x)	__builtin_expect(!!(x), 0)
#define noinline	__attribute_noinline__

#endif /* __KERNEL__ */

#endif /* _OPROF_SAMPLE_UNWIND_ENV_H */
