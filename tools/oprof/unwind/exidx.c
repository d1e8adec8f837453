// SPDX-License-Identifier: GPL-2.0
/*
 * Rules from 32-bit Arm's exception tables. They undo a whole prologue, so they hold
 * where a function makes a call, and may not where it is interrupted.
 */
#include "unwind/bytes.h"
#include "unwind/sources.h"

#define ENTRY_SIZE	8
#define CANNOT_UNWIND	1
#define COMPACT		0x80000000
#define OPS_MAX		64
#define FINISH		0xb0

struct unwinding {
	const struct oprof_machine *machine;
	u8 base;
	s32 above;		/* how far the virtual stack pointer is from @base */
	u32 popped;		/* a mask of registers */
	s32 saved_at[16];	/* from @base */
};

static u64 relative(u64 place, u32 word)
{
	return (u32)(place + ((s32)(word << 1) >> 1));
}

/* Returns how many there are, or 0 if that is unclear. */
static size_t read_ops(struct sketch *sketch, u64 place, u8 *ops)
{
	u32 word = sketch_read_u32(sketch, place), more = 0;
	unsigned int first = 3;
	size_t count = 0;

	if (word == CANNOT_UNWIND)
		return 0;
	if (!(word & COMPACT)) {
		place = relative(place, word);
		word = sketch_read_u32(sketch, place);
	}
	if (!(word & COMPACT)) {
		/* After a personality routine's address, GNU's have a length and the same ops. */
		place += 4;
		word = sketch_read_u32(sketch, place);
		more = word >> 24;
	} else if (word >> 24 & 0xf) {
		more = word >> 16 & 0xff;
		first = 2;
	}
	if (first + 4 * more > OPS_MAX)
		return 0;

	for (u32 i = 0; i <= more; i++) {
		word = sketch_read_u32(sketch, place + 4ULL * i);
		for (unsigned int byte = i ? 4 : first; byte--;)
			ops[count++] = word >> 8 * byte;
	}
	return count;
}

static bool pop(struct unwinding *state, u32 mask)
{
	for (unsigned int number = 0; number < ARRAY_SIZE(state->saved_at); number++) {
		if (mask & 1U << number) {
			state->saved_at[number] = state->above;
			state->above += 4;
		}
	}
	state->popped |= mask;
	return mask && !(mask & (1U << state->machine->sp | 1U << 15));
}

static bool undo(struct unwinding *state, u8 op, struct bytes *ops)
{
	switch (op) {
	case 0x00 ... 0x3f:
		state->above += 4 * op + 4;
		return true;
	case 0x40 ... 0x7f:
		state->above -= 4 * (op & 0x3f) + 4;
		return true;
	case 0x80 ... 0x8f:
		return pop(state, ((op & 0xf) << 8 | take_u8(ops)) << 4);
	case 0x90 ... 0x9f:
		state->base = op & 0xf;
		state->above = 0;
		return !state->popped;
	case 0xa0 ... 0xaf:
		return pop(state, ((2U << (op & 7)) - 1) << 4 | (op & 8) << 11);
	case 0xb1:
		return pop(state, take_u8(ops));
	case 0xb2:
		state->above += 0x204 + 4 * (s32)(take_uleb(ops) & 0x3fffff);
		return true;
	case 0xb3:
	case 0xc8:
	case 0xc9:
		state->above += 8 * (take_u8(ops) & 0xf) + (op == 0xb3 ? 12 : 8);
		return true;
	case 0xb8 ... 0xbf:
	case 0xd0 ... 0xd7:
		state->above += 8 * (op & 7) + (op < 0xd0 ? 12 : 8);
		return true;
	default:
		return false;
	}
}

static s32 saved_at(const struct unwinding *state, unsigned int number)
{
	return state->popped & 1U << number ? state->saved_at[number] - state->above : 0;
}

static void add_entry(struct sketch *sketch, u64 place, u64 start, u64 end)
{
	const struct oprof_machine *machine = sketch->machine;
	struct unwinding state = { .machine = machine, .base = machine->sp };
	u8 room[OPS_MAX];
	struct bytes ops = { room, room + read_ops(sketch, place, room) };

	while (bytes_left(&ops) && *ops.at != FINISH)
		if (!undo(&state, take_u8(&ops), &ops))
			return;
	/* A function that does not save the link register makes no call. */
	if (!saved_at(&state, machine->link))
		return;
	sketch_add(sketch, start, end, &(struct oprof_unwind_rule){
		OPROF_UNWIND_CFA, OPROF_UNWIND_AT_CALLS, state.base,
		.cfa_offset = state.above,
		.ra_offset = saved_at(&state, machine->link),
		.fp_offset = saved_at(&state, machine->fp),
		.spare_offset = saved_at(&state, machine->spare),
	});
}

void sketch_from_exidx(struct sketch *sketch)
{
	struct section index;
	const u8 *entries;

	if (sketch->machine != &oprof_arm || !section_by_name(sketch->elf, ".ARM.exidx", &index))
		return;
	entries = index.data->d_buf;
	/* The linker ends the index with an entry that only marks the end of the code. */
	for (size_t at = 0; at + 2ULL * ENTRY_SIZE <= index.data->d_size; at += ENTRY_SIZE) {
		u64 place = index.header.sh_addr + at;

		add_entry(sketch, place + 4, relative(place, elf_number(sketch->elf, entries + at, 4)),
			  relative(place + ENTRY_SIZE,
				   elf_number(sketch->elf, entries + at + ENTRY_SIZE, 4)));
	}
	sketch_commit(sketch);
}
