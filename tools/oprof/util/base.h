/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's short type names and everyday macros. */
#ifndef OPROF_UTIL_BASE_H
#define OPROF_UTIL_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* As in the kernel, a u64 prints with %llu on every architecture. */
typedef unsigned long long u64;
typedef long long s64;
typedef uint32_t u32;
typedef int32_t s32;
typedef uint16_t u16;
typedef uint8_t u8;

#define __out_of_line	__attribute__((__noinline__))
#define __noreturn	__attribute__((__noreturn__))

/* The code that is shared with the driver may have brought these two. */
#ifndef __printf
#define __printf(a, b)	__attribute__((__format__(printf, a, b)))
#endif
#ifndef ARRAY_SIZE
#define ARRAY_SIZE(a)	(sizeof(a) / sizeof(*(a)))
#endif

#define min(a, b) ({ typeof(a) min_a = (a); typeof(b) min_b = (b); min_a < min_b ? min_a : min_b; })
#define max(a, b) ({ typeof(a) max_a = (a); typeof(b) max_b = (b); max_a > max_b ? max_a : max_b; })
#define min_t(type, a, b) min((type)(a), (type)(b))
#define max_t(type, a, b) max((type)(a), (type)(b))

/*
 * Bisects an array of @count: how many of its leading entries @is_before holds for.
 * That is an expression in the position @i.
 */
#define count_before(i, count, is_before) ({					\
	size_t before_low = 0, before_high = (count);				\
										\
	while (before_low < before_high) {					\
		size_t i = before_low + (before_high - before_low) / 2;		\
										\
		if (is_before)							\
			before_low = (i) + 1;					\
		else								\
			before_high = (i);					\
	}									\
	before_low;								\
})

#define NSEC_PER_MSEC	1000000ULL
#define NSEC_PER_SEC	1000000000ULL

#endif
