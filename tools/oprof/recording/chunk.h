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

#define CHUNK_HEADER_SIZE	12
#define CHUNK_PAYLOAD_MAX	(1 << 20)
/* A list moves on to a new chunk at this size, which bounds what one bad byte costs. */
#define CHUNK_PAYLOAD_TARGET	16384
#define NUMBER_SIZE_MAX		10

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
void put_bytes(struct chunk_buffer *out, const void *bytes, size_t size);
void put_string(struct chunk_buffer *out, const char *text);

static inline bool chunk_has_room(const struct chunk_buffer *out)
{
	return out->payload && out->size - out->payload < CHUNK_PAYLOAD_TARGET;
}

static inline void put_number(struct chunk_buffer *out, u64 value)
{
	u8 *next;

	if (out->capacity - out->size < NUMBER_SIZE_MAX)
		chunk_reserve(out, NUMBER_SIZE_MAX);
	for (next = out->bytes + out->size; value >= 0x80; value >>= 7)
		*next++ = value | 0x80;
	*next++ = value;
	out->size = next - out->bytes;
}

static inline void put_signed(struct chunk_buffer *out, s64 value)
{
	put_number(out, (u64)value << 1 ^ (value < 0 ? ~0ULL : 0));
}

/* The weight is left out when it follows from the period of the count before. */
static inline void put_count(struct chunk_buffer *out, u64 samples, u64 weight)
{
	bool implied = weight == samples * out->period;

	put_number(out, samples << 1 | !implied);
	if (implied)
		return;
	put_number(out, weight);
	out->period = samples ? weight / samples : 0;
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
