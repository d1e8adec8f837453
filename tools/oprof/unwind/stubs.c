// SPDX-License-Identifier: GPL-2.0
/* Rules for the stubs that a linker makes. Only some linkers write CFI for them. */
#include "unwind/sources.h"

#define X86_ENTRY_SIZE		16
#define X86_PUSH_CONSTANT	0x68
#define X86_PUSH_SIZE		5
#define X86_INDIRECT_SIZE	6	/* of a push or a jump */
#define X86_ENDBR_SIZE		4
#define ARM64_PUSH		0xa9bf7bf0	/* stp x16, x30, [sp, #-16]! */
#define ARM64_HEADER_SIZE	32
#define ARM_PUSH		0xe52de004	/* push {lr} */
#define ARM_HEADER_SIZE		20

static void add_pushed(struct sketch *sketch, u64 start, u64 end, int words)
{
	struct oprof_unwind_rule rule = oprof_rule_at_entry(sketch->machine);

	rule.cfa_offset += words * sketch->machine->word;
	sketch_add(sketch, start, end, &rule);
}

/* An entry pushes its number and jumps to the header, which pushes once more. */
static void add_lazy_x86(struct sketch *sketch, u64 start, u64 end)
{
	const u8 *code = sketch_read(sketch, start, X86_ENTRY_SIZE);

	if (!code || code[0] != 0xff || (code[1] != 0x35 && code[1] != 0xb3))
		return;
	add_pushed(sketch, start, start + X86_INDIRECT_SIZE, 1);
	add_pushed(sketch, start + X86_INDIRECT_SIZE, start + X86_ENTRY_SIZE, 2);

	for (u64 at = start + X86_ENTRY_SIZE; at < end; at += X86_ENTRY_SIZE) {
		unsigned int push;

		code = sketch_read(sketch, at, X86_ENTRY_SIZE);
		if (!code)
			return;
		push = code[0] == 0xff ? X86_INDIRECT_SIZE : X86_ENDBR_SIZE;
		if (code[push] == X86_PUSH_CONSTANT)
			add_pushed(sketch, at + push + X86_PUSH_SIZE, at + X86_ENTRY_SIZE, 1);
	}
}

/* The header saves the link register, and has no other use for the stack. */
static void add_lazy_arm(struct sketch *sketch, u64 start, u32 push, u32 size, s32 pushed)
{
	const struct oprof_machine *machine = sketch->machine;
	const struct oprof_unwind_rule rule = {
		OPROF_UNWIND_CFA, .base = machine->sp, .cfa_offset = pushed,
		.ra_offset = -machine->word,
	};

	/* A landing pad may come first. */
	for (u64 at = start; at <= start + 4; at += 4)
		if (sketch_read_u32(sketch, at) == push)
			sketch_add(sketch, at + 4, start + size, &rule);
}

static bool find_section(struct sketch *sketch, const char *name, struct range *range)
{
	struct section section;

	if (!section_by_name(sketch->elf, name, &section))
		return false;
	*range = (struct range){ section.header.sh_addr,
				 section.header.sh_addr + section.header.sh_size };
	return true;
}

void sketch_from_stubs(struct sketch *sketch)
{
	static const char *const names[] = { ".plt", ".plt.got", ".plt.sec", ".iplt", ".MIPS.stubs" };
	const struct oprof_machine *machine = sketch->machine;
	struct range range;

	if (find_section(sketch, ".plt", &range)) {
		if (machine == &oprof_arm64)
			add_lazy_arm(sketch, range.start, ARM64_PUSH, ARM64_HEADER_SIZE, 16);
		else if (machine == &oprof_arm)
			add_lazy_arm(sketch, range.start, ARM_PUSH, ARM_HEADER_SIZE, 4);
		else if (machine != &oprof_mips)
			add_lazy_x86(sketch, range.start, range.end);
		sketch_commit(sketch);
	}

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (find_section(sketch, names[i], &range))
			add_pushed(sketch, range.start, range.end, 0);
	sketch_commit(sketch);
}
