/* SPDX-License-Identifier: GPL-2.0 */
/* The chunks that a file has had so far, to notice one that comes again. */
#ifndef OPROF_RECORDING_REPEATS_H
#define OPROF_RECORDING_REPEATS_H

#include "recording/chunk.h"
#include "util/hash.h"

/* A zeroed one is empty. */
struct seen_chunks {
	struct chunk *chunks;
	u32 count;
	struct hash_index index;
};

/* Whether the unread @chunk is the same as an earlier one. If not, it is added. */
bool chunk_is_repeat(struct seen_chunks *seen, const struct chunk *chunk);
void seen_chunks_free(struct seen_chunks *seen);

#endif
