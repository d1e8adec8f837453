// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "recording/repeats.h"
#include "util/alloc.h"

bool chunk_is_repeat(struct seen_chunks *seen, const struct chunk *chunk)
{
	const u8 *start = chunk->next - CHUNK_HEADER_SIZE;
	u32 hash = hash_bytes(start, CHUNK_HEADER_SIZE);

	hash_for_each_match(&seen->index, hash, i) {
		const struct chunk *earlier = &seen->chunks[i];

		if (earlier->end - earlier->next == chunk->end - chunk->next &&
		    !memcmp(earlier->next - CHUNK_HEADER_SIZE, start, chunk->end - start))
			return true;
	}
	hash_add(&seen->index, hash, seen->count);
	*array_push(seen->chunks, seen->count) = *chunk;
	return false;
}

void seen_chunks_free(struct seen_chunks *seen)
{
	free(seen->chunks);
	hash_free(&seen->index);
}
