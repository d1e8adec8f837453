/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An unwind table in the making: rules for ranges of an image's addresses. Its
 * sources are asked best first, and each fills only what those before it left open.
 */
#ifndef OPROF_UNWIND_SKETCH_H
#define OPROF_UNWIND_SKETCH_H

#include "sample/unwind/machine.h"
#include "symbols/section.h"
#include "util/hash.h"

struct range {
	u64 start, end;
};

struct ruled_range {
	u64 start, end;
	u32 rule;
};

struct sketch {
	int fd;
	Elf *elf;
	GElf_Ehdr header;
	const struct oprof_machine *machine;
	struct segments segments;
	struct range *code;		/* in order */
	size_t nr_code;

	struct oprof_unwind_rule *rules;	/* the first is OPROF_UNWIND_NONE */
	u32 nr_rules;
	struct ruled_range *ranges;	/* in order, and apart */
	size_t nr_ranges;

	/* private */
	struct hash_index rule_index;
	struct ruled_range *added;
	size_t nr_added;
	u8 *window;
	struct range in_window;
};

/* @sketch has its @fd, @elf, @header and @machine, and is otherwise zeroed. */
void sketch_init(struct sketch *sketch);
void sketch_destroy(struct sketch *sketch);

void sketch_add(struct sketch *sketch, u64 start, u64 end, const struct oprof_unwind_rule *rule);
/* Ends one source: what it added goes into @ranges, where there was nothing. */
void sketch_commit(struct sketch *sketch);
/* The code that no range covers, in order. To be freed. */
struct range *sketch_holes(const struct sketch *sketch, size_t *count);

/* The bytes at @address, until the next call; or NULL. */
const u8 *sketch_read(struct sketch *sketch, u64 address, size_t size);
/* An instruction or a word of data; 0 if there is none. */
u32 sketch_read_u32(struct sketch *sketch, u64 address);

static inline void sketch_add_kind(struct sketch *sketch, u64 start, u64 end,
				   enum oprof_unwind_kind kind)
{
	sketch_add(sketch, start, end, &(struct oprof_unwind_rule){ .kind = kind });
}

#endif
