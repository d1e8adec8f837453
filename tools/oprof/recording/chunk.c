// SPDX-License-Identifier: GPL-2.0
#include <endian.h>
#include <string.h>

#include "recording/chunk.h"
#include "util/alloc.h"

#define CHUNK_MARKER "\xf7oc"

struct chunk_header {
	u32 checksum;		/* of all that follows it in the chunk */
	u8 marker[3];
	u8 type;
	u32 size;
};

_Static_assert(sizeof(struct chunk_header) == CHUNK_HEADER_SIZE, "padding in the chunk header");

/* zlib's CRC-32. The smallest recorder has only libc, which lacks it. */
static u32 checksum(const u8 *start, const u8 *end)
{
	static u32 table[256];
	u32 crc = ~0U;

	if (!table[255]) {
		for (u32 i = 0; i < ARRAY_SIZE(table); i++) {
			table[i] = i;
			for (int bit = 0; bit < 8; bit++)
				table[i] = table[i] >> 1 ^ (table[i] & 1 ? 0xedb88320 : 0);
		}
	}
	for (start += offsetof(struct chunk_header, marker); start < end; start++)
		crc = table[(u8)crc ^ *start] ^ crc >> 8;
	return ~crc;
}

void chunk_reserve(struct chunk_buffer *out, size_t size)
{
	if (out->bytes && out->capacity - out->size >= size)
		return;
	out->capacity = 2 * (out->size + size) + 4096;
	out->bytes = xreallocarray(out->bytes, out->capacity, 1);
}

void put_number(struct chunk_buffer *out, u64 value)
{
	cursor_close(out, encode_number(cursor_open(out), value));
}

void put_bytes(struct chunk_buffer *out, const void *bytes, size_t size)
{
	chunk_reserve(out, size);
	memcpy(out->bytes + out->size, bytes, size);
	out->size += size;
}

void put_string(struct chunk_buffer *out, const char *text)
{
	put_bytes(out, text, strlen(text) + 1);
}

void chunk_begin(struct chunk_buffer *out, enum chunk_type type)
{
	struct chunk_header header = { .marker = CHUNK_MARKER, .type = type };

	chunk_end(out);
	put_bytes(out, &header, sizeof(header));
	out->payload = out->size;
	out->period = 0;
}

void chunk_end(struct chunk_buffer *out)
{
	u8 *start;
	u32 word;

	if (!out->payload)
		return;
	start = out->bytes + out->payload - CHUNK_HEADER_SIZE;
	word = htole32(out->size - out->payload);
	memcpy(start + offsetof(struct chunk_header, size), &word, sizeof(word));
	word = htole32(checksum(start, out->bytes + out->size));
	memcpy(start, &word, sizeof(word));
	out->payload = 0;
}

enum chunk_state chunk_open(struct chunk *chunk, const u8 *bytes, size_t size)
{
	struct chunk_header header;
	u32 payload_size;

	if (size < sizeof(header))
		return CHUNK_CUT_SHORT;
	memcpy(&header, bytes, sizeof(header));
	payload_size = le32toh(header.size);
	if (memcmp(header.marker, CHUNK_MARKER, sizeof(header.marker)) != 0 ||
	    payload_size > CHUNK_PAYLOAD_MAX)
		return CHUNK_ABSENT;
	if (payload_size > size - sizeof(header))
		return CHUNK_CUT_SHORT;

	*chunk = (struct chunk){
		.type = header.type,
		.next = bytes + sizeof(header),
		.end = bytes + sizeof(header) + payload_size,
	};
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
	/* A fuzzer cannot forge checksums, so it would never get inside a chunk. */
	if (header.checksum & 0xff)
		return CHUNK_GOOD;
#endif
	if (le32toh(header.checksum) != checksum(bytes, chunk->end))
		return CHUNK_BAD_CHECKSUM;
	return CHUNK_GOOD;
}

u64 get_number(struct chunk *chunk)
{
	u64 value = 0;

	for (unsigned int shift = 0; shift < 64 && chunk->next < chunk->end; shift += 7) {
		u8 byte = *chunk->next++;

		value |= (u64)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return value;
	}
	chunk->malformed = true;
	return 0;
}

s64 get_signed(struct chunk *chunk)
{
	u64 value = get_number(chunk);

	return (s64)(value >> 1 ^ -(value & 1));
}

void get_count(struct chunk *chunk, u64 *samples, u64 *weight)
{
	u64 value = get_number(chunk);

	*samples = value >> 1;
	*weight = *samples * chunk->period;
	if (value & 1) {
		*weight = get_number(chunk);
		chunk->period = *samples ? *weight / *samples : 0;
	}
}

void get_bytes(struct chunk *chunk, void *bytes, size_t size)
{
	if (size > (size_t)(chunk->end - chunk->next)) {
		chunk->malformed = true;
		return;
	}
	memcpy(bytes, chunk->next, size);
	chunk->next += size;
}

const char *get_string(struct chunk *chunk)
{
	const u8 *nul = memchr(chunk->next, '\0', chunk->end - chunk->next);
	const char *text = (const char *)chunk->next;

	if (!nul) {
		chunk->malformed = true;
		return "";
	}
	chunk->next = nul + 1;
	return text;
}
