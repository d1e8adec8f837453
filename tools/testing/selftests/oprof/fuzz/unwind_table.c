// SPDX-License-Identifier: GPL-2.0
/*
 * The driver's check of a table, and then its walker on one that passes. The input is
 * a table, whose checksum is put right, and after that registers and a stack.
 */
#include <assert.h>

#include "sample/unwind/check.h"
#include "sample/unwind/machine.h"
#include "unwind/unwind.h"

#define CODE_SIZE	0x10000
#define FRAMES		64
#define STACK		0x8000

static void walk(struct oprof_unwind_table *table, const uint8_t *data, size_t size)
{
	struct oprof_mappings_record *space = calloc(1, sizeof(*space) + 2 * sizeof(*space->mappings));
	struct oprof_snapshot_record *snapshot = calloc(1, sizeof(*snapshot) + sizeof(u64) + size);
	struct unwinder *unwinder = unwinder_new();
	u64 frames[FRAMES];
	bool is_cut;

	snapshot->machine = table->machine;
	unwinder_set_image(unwinder, 1, table, false);
	unwinder_set_image(unwinder, 2, NULL, true);
	space->count = 2;
	space->mappings[0] = (struct oprof_mapping){ 0, CODE_SIZE, 1ULL << 48 };
	space->mappings[1] = (struct oprof_mapping){ CODE_SIZE, 2ULL * CODE_SIZE, 2ULL << 48 };
	unwinder_set_mappings(unwinder, space);

	snapshot->key.depth = 1;
	snapshot->sp = STACK;
	snapshot->stack_size = size;
	memcpy(&snapshot->frames[1], data, size);
	for (size_t i = 0; i < OPROF_USER_REGS_MAX && i < size; i++)
		snapshot->regs[i] = STACK + data[i];
	for (snapshot->pc = 0; snapshot->pc < CODE_SIZE; snapshot->pc += 509) {
		u32 depth;

		snapshot->frames[0] = space->mappings[0].frame + snapshot->pc;
		depth = unwinder_unwind(unwinder, snapshot, frames, FRAMES, &is_cut);
		assert(depth && depth <= FRAMES);
		while (depth--)
			assert(OPROF_FRAME_IMAGE(frames[depth]) && OPROF_FRAME_IMAGE(frames[depth]) <= 2 &&
			       OPROF_FRAME_OFFSET(frames[depth]) < CODE_SIZE);
	}
	unwinder_free(unwinder);
	free(snapshot);
	free(space);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct oprof_unwind_table header = {}, *table;
	struct oprof_why why;

	memcpy(&header, data, min(size, sizeof(header)));
	if (oprof_unwind_check_start(&header, size, &why) || size < sizeof(header) ||
	    size < header.size)
		return 0;

	table = memcpy(malloc(header.size), data, header.size);
	table->checksum = oprof_unwind_checksum(table);
	if (oprof_unwind_check_rest(table, &why))
		free(table);
	else
		walk(table, data + header.size, size - header.size);
	return 0;
}
