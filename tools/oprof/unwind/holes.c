// SPDX-License-Identifier: GPL-2.0
/* What can be said of code that nothing describes. */
#include <string.h>

#include "unwind/sources.h"
#include "util/alloc.h"

#define PADDING_MAX		64
/* From an entry point to the call that it never returns from. */
#define ENTRY_SIZE(machine)	((machine) == &oprof_mips ? 96 : 64)
/* Code that keeps frame pointers sets one up at least this often. */
#define FRAME_SETUP_SPACING	4096

/* Every function has a return or a jump, and none of those is made of these bytes alone. */
static bool is_padding(struct sketch *sketch, struct range hole)
{
	static const char fillers[] = "\x03\x0f\x1f\x20\x26\x27\x2e\x40\x44\x66\x74\x76\x80\x84"
				      "\x89\x8d\x90\xb4\xb6\xbc\xcc\xd5\xf6";
	size_t size = hole.end - hole.start;
	const u8 *bytes = size < PADDING_MAX ? sketch_read(sketch, hole.start, size) : NULL;

	for (size_t i = 0; bytes && i < size; i++)
		if (!memchr(fillers, bytes[i], sizeof(fillers)))
			return false;
	return bytes;
}

void sketch_fill_padding(struct sketch *sketch)
{
	size_t count, before = 0;
	struct range *holes = sketch_holes(sketch, &count);

	for (size_t i = 0; i < count; i++) {
		while (before < sketch->nr_ranges && sketch->ranges[before].end < holes[i].start)
			before++;
		if (before < sketch->nr_ranges && sketch->ranges[before].end == holes[i].start &&
		    is_padding(sketch, holes[i]))
			sketch->ranges[before].end = holes[i].end;
	}
	free(holes);
}

static unsigned int instruction_alignment(const struct oprof_machine *machine)
{
	if (machine->link == OPROF_NO_REGISTER)
		return 1;
	return machine == &oprof_arm ? 2 : 4;
}

void sketch_from_idioms(struct sketch *sketch, struct range range)
{
	unsigned int stride = instruction_alignment(sketch->machine);

	for (u64 at = range.start + -range.start % stride; at < range.end; at += stride) {
		const u8 *bytes = sketch_read(sketch, at, OPROF_IDIOM_SIZE);
		const struct oprof_idiom *idiom;
		u32 code[2];

		if (!bytes)
			return;
		code[0] = elf_number(sketch->elf, bytes, sizeof(u32));
		code[1] = elf_number(sketch->elf, bytes + sizeof(u32), sizeof(u32));
		idiom = oprof_idiom_find(sketch->machine, code);
		/* A handler's return address is looked up less one, like any other. */
		if (idiom && idiom->rule.kind == OPROF_UNWIND_SIGNAL)
			sketch_add(sketch, at - 1, at + idiom->length, &idiom->rule);
	}
}

/* On arm64 compilers keep them unless told not to. On x86 it is the other way round. */
static bool keeps_frame_pointers(struct sketch *sketch, struct range hole)
{
	const char *setup = sketch->machine == &oprof_x86_64 ? "\x55\x48\x89\xe5" : "\x55\x89\xe5";
	size_t length = strlen(setup);
	u64 found = 0;

	if (sketch->machine == &oprof_arm64 || !sketch->machine->has_chain)
		return sketch->machine->has_chain;
	for (u64 at = hole.start; at + length <= hole.end; at++) {
		const u8 *bytes = sketch_read(sketch, at, length);

		if (!bytes)
			return false;
		found += !memcmp(bytes, setup, length);
	}
	return found && found >= (hole.end - hole.start) / FRAME_SETUP_SPACING;
}

void sketch_fill_holes(struct sketch *sketch)
{
	u64 entry = sketch->header.e_entry & ~(instruction_alignment(sketch->machine) - 1ULL);
	size_t count;
	struct range *holes = sketch_holes(sketch, &count);

	for (size_t i = 0; i < count; i++) {
		if (entry && entry >= holes[i].start && entry < holes[i].end)
			sketch_add_kind(sketch, entry,
					min(entry + ENTRY_SIZE(sketch->machine), holes[i].end),
					OPROF_UNWIND_OUTERMOST);
		sketch_from_idioms(sketch, holes[i]);
	}
	sketch_commit(sketch);

	for (size_t i = 0; i < count; i++)
		if (keeps_frame_pointers(sketch, holes[i]))
			sketch_add_kind(sketch, holes[i].start, holes[i].end,
					OPROF_UNWIND_FRAME_POINTER);
	sketch_commit(sketch);
	free(holes);
}
