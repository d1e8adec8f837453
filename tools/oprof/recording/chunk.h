/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The framing of a recording's samples file, and the numbers and strings inside
 * its chunks. Documentation/oprof/recording-format.rst is the reference.
 */
#ifndef OPROF_RECORDING_CHUNK_H
#define OPROF_RECORDING_CHUNK_H

#include "util/base.h"

#define RECORDING_FILE		"samples"
#define RECORDING_NEW_FILE	"samples.new"
#define RECORDING_MAGIC		"\x89oprof\r\n"
#define RECORDING_MAGIC_SIZE	8
#define RECORDING_VERSION	1
#define EPOCHS_VERSION		1

#define CHUNK_HEADER_SIZE	12
#define CHUNK_PAYLOAD_MAX	(1 << 20)
/* A list moves on to a new chunk at this size, which bounds what one bad byte costs. */
#define CHUNK_PAYLOAD_TARGET	16384
#define CURSOR_ROOM		64

enum chunk_type {
	CHUNK_VERSION	= 1,
	CHUNK_SYSTEM	= 2,
	CHUNK_EVENT	= 3,
	CHUNK_STATS	= 4,
	CHUNK_IMAGES	= 5,
	CHUNK_SYMBOLS	= 6,
	CHUNK_PLACES	= 7,
	CHUNK_CONTEXTS	= 8,
	CHUNK_CALLERS	= 9,
	CHUNK_STACKS	= 10,
	CHUNK_COUNTS	= 11,
	CHUNK_END	= 12,
	CHUNK_EPOCHS	= 13,
};

/* Chunks on their way to a file. A zeroed one is empty. */
struct chunk_buffer {
	u8 *bytes;
	size_t size;
	size_t capacity;
	size_t payload;		/* where the open chunk's begins; 0 if none is open */
	u64 period;		/* of the open chunk's last count */
};

void chunk_reserve(struct chunk_buffer *out, size_t size);
void chunk_begin(struct chunk_buffer *out, enum chunk_type type);
/* Does nothing if no chunk is open. */
void chunk_end(struct chunk_buffer *out);
void put_number(struct chunk_buffer *out, u64 value);
void put_bytes(struct chunk_buffer *out, const void *bytes, size_t size);
void put_string(struct chunk_buffer *out, const char *text);

static inline bool chunk_has_room(const struct chunk_buffer *out)
{
	return out->payload && out->size - out->payload < CHUNK_PAYLOAD_TARGET;
}

/* The longest lists are written through a cursor, which is good for a few numbers. */
static inline u8 *cursor_open(struct chunk_buffer *out)
{
	if (out->capacity - out->size < CURSOR_ROOM)
		chunk_reserve(out, CURSOR_ROOM);
	return out->bytes + out->size;
}

static inline void cursor_close(struct chunk_buffer *out, const u8 *cursor)
{
	out->size = cursor - out->bytes;
}

static inline u8 *encode_number(u8 *cursor, u64 value)
{
	for (; value >= 0x80; value >>= 7)
		*cursor++ = value | 0x80;
	*cursor++ = value;
	return cursor;
}

static inline u64 zigzag(s64 value)
{
	return (u64)value << 1 ^ (value < 0 ? ~0ULL : 0);
}

/* The weight is left out when it follows from the @period of the count before. */
static inline u8 *encode_count(u8 *cursor, u64 *period, u64 samples, u64 weight)
{
	if (weight == samples * *period)
		return encode_number(cursor, samples << 1);
	*period = samples ? weight / samples : 0;
	return encode_number(encode_number(cursor, samples << 1 | 1), weight);
}

/* A chunk being read. Reading beyond its end gives zeroes and sets @malformed. */
struct chunk {
	enum chunk_type type;
	const u8 *next;
	const u8 *end;
	u64 period;
	bool malformed;
};

enum chunk_state {
	CHUNK_GOOD,
	CHUNK_ABSENT,		/* no chunk starts here */
	CHUNK_CUT_SHORT,
	CHUNK_BAD_CHECKSUM,	/* only @next and @end are set */
};

enum chunk_state chunk_open(struct chunk *chunk, const u8 *bytes, size_t size);
u64 get_number(struct chunk *chunk);
s64 get_signed(struct chunk *chunk);
void get_count(struct chunk *chunk, u64 *samples, u64 *weight);
void get_bytes(struct chunk *chunk, void *bytes, size_t size);
const char *get_string(struct chunk *chunk);

static inline bool chunk_has_more(const struct chunk *chunk)
{
	return !chunk->malformed && chunk->next < chunk->end;
}

#endif
