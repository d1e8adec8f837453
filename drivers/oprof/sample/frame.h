/* SPDX-License-Identifier: GPL-2.0 */
/* Making frames. <linux/oprof.h> takes them apart. */
#ifndef _OPROF_SAMPLE_FRAME_H
#define _OPROF_SAMPLE_FRAME_H

#include <linux/oprof.h>

/* Images that always exist. */
enum {
	OPROF_ID_UNKNOWN,
	OPROF_ID_KERNEL,
	OPROF_ID_VDSO,
	OPROF_ID_VDSO32,
	OPROF_ID_LATE,
	OPROF_ID_BLOCKED,
	OPROF_ID_RUNNABLE,
	OPROF_ID_FIRST_DYNAMIC,
	/* Has a place in its batch's pool for a symbol; never in the store. */
	OPROF_ID_PYTHON = 0xfffe,
	/* A kernel address that the worker has yet to name; never in the store. */
	OPROF_ID_ADDRESS = 0xffff,
};

#define OPROF_FRAME_UNKNOWN	0ULL
#define OPROF_OFFSET_MAX	OPROF_FRAME_OFFSET(~0ULL)

static __always_inline u64 oprof_frame(unsigned int image, u64 offset)
{
	return (u64)image << 48 | offset;
}

static __always_inline u64 oprof_symbolic_frame(unsigned int image, u32 symbol, u32 offset)
{
	return oprof_frame(image, (u64)symbol << 24 | offset);
}

/*
 * On every architecture that Kconfig allows, kernel text has the top 16 bits of
 * a 64-bit address set, so a cast gives the address back.
 */
static __always_inline u64 oprof_kernel_frame(unsigned long address)
{
	return oprof_frame(OPROF_ID_ADDRESS, address);
}

#endif /* _OPROF_SAMPLE_FRAME_H */
