/* SPDX-License-Identifier: GPL-2.0 */
/* Taking DWARF's numbers off the front of some bytes. Past the end there are zeroes. */
#ifndef OPROF_UNWIND_BYTES_H
#define OPROF_UNWIND_BYTES_H

#include "util/base.h"

struct bytes {
	const u8 *at, *end;
};

static inline bool bytes_left(const struct bytes *bytes)
{
	return bytes->at < bytes->end;
}

static inline u8 take_u8(struct bytes *bytes)
{
	return bytes_left(bytes) ? *bytes->at++ : 0;
}

static inline u64 take_leb(struct bytes *bytes, bool is_signed)
{
	unsigned int shift = 0;
	u64 value = 0;
	u8 byte;

	do {
		byte = take_u8(bytes);
		value |= (u64)(byte & 0x7f) << shift;
		shift += 7;
	} while (byte & 0x80 && shift < 64);
	return is_signed && byte & 0x40 && shift < 64 ? value | UINT64_MAX << shift : value;
}

#define take_uleb(bytes)	take_leb(bytes, false)
#define take_sleb(bytes)	take_leb(bytes, true)

static inline struct bytes take_bytes(struct bytes *bytes, u64 size)
{
	const u8 *start = bytes->at;

	bytes->at += min_t(u64, size, bytes->end - start);
	return (struct bytes){ start, bytes->at };
}

#endif
