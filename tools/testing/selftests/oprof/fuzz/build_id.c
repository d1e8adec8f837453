// SPDX-License-Identifier: GPL-2.0
/* The driver looks for a build ID in whatever file anyone maps. */
#include <assert.h>
#include <stdint.h>
#include <string.h>

#include "store/build_id.h"

/* The header, and for each of 64 segments its own header, 32 notes and an ID. */
#define READS_MAX (1 + 64 * (1 + 32 + 1))

struct input {
	const uint8_t *data;
	size_t size;
	unsigned int reads;
};

static int read_input(void *file, void *to, __u64 offset, unsigned int size)
{
	struct input *input = file;

	input->reads++;
	if (offset > input->size || size > input->size - offset)
		return -1;
	memcpy(to, input->data + offset, size);
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input input = { data, size, 0 };
	__u8 id[OPROF_BUILD_ID_MAX];
	unsigned int length = oprof_build_id_find(read_input, &input, id);

	assert(input.reads <= READS_MAX);
	assert(length <= sizeof(id));
	assert(!length || memmem(data, size, id, length));
	return 0;
}
