// SPDX-License-Identifier: GPL-2.0
#include "sample/unwind/frameless.h"

#define X86_RET			0xc3
#define X86_ENDBR		0xfa1e0ff3	/* with the lowest bit set, for 32 bits */
#define ARM64_LOOKAHEAD		48

/* mov %rsp,%rbp, in either of its encodings. */
static bool x86_sets_fp(__u32 code, unsigned int word)
{
	if (word == 8 && (code & 0xff) != 0x48)
		return false;
	code = (word == 8 ? code >> 8 : code) & 0xffff;
	return code == 0xe589 || code == 0xec8b;
}

static bool x86_is_frameless(const struct oprof_machine *machine, const __u32 code[2],
			     struct oprof_unwind_rule *rule)
{
	__u32 first = (code[0] & ~0x01000000) == X86_ENDBR ? code[1] : code[0];

	*rule = oprof_rule_at_entry(machine);
	if (x86_sets_fp(first, machine->word)) {
		rule->cfa_offset += machine->word;
		return true;
	}
	return (first & 0xff) == X86_RET ||
	       ((first & 0xff) == 0x55 && x86_sets_fp(first >> 8, machine->word));
}

enum link_use { LINK_UNSEEN, LINK_LIVE, LINK_DEAD };

static enum link_use arm64_link_use(__u32 code)
{
	bool in_first = (code & 31) == 30, in_second = (code >> 10 & 31) == 30;
	bool loads = code & 1 << 22;

	/* bl, and blr with or without authentication */
	if ((code & 0xfc000000) == 0x94000000 || (code & 0xfeff0000) == 0xd63f0000)
		return LINK_DEAD;
	/* ret, likewise; and x29 = sp plus or minus a constant, which completes a frame */
	if ((code & 0xffff0000) == 0xd65f0000 || (code & 0xbfc003ff) == 0x910003fd)
		return LINK_LIVE;
	/* ldp and stp; ldr and str */
	if (((code & 0xfe000000) == 0xa8000000 && (in_first || in_second)) ||
	    ((code & 0xfe800000) == 0xf8000000 && in_first))
		return loads ? LINK_DEAD : LINK_LIVE;
	return LINK_UNSEEN;
}

/* x30 holds the return address if, on any one path from here, it is used before it is set. */
static bool arm64_link_is_live(oprof_code_reader *read, oprof_addr_t pc)
{
	enum link_use use = LINK_UNSEEN;
	unsigned int left;
	__u32 code;

	for (left = ARM64_LOOKAHEAD; left && use == LINK_UNSEEN; left--) {
		/* There is no telling where br goes. */
		if (!read(&code, pc, sizeof(code)) || (code & 0xfeff0000) == 0xd61f0000)
			return false;
		use = arm64_link_use(code);
		pc += (code & 0xfc000000) == 0x14000000 ? (__s32)(code << 6) >> 4 : 4;
	}
	return use == LINK_LIVE;
}

/**
 * oprof_is_frameless() - whether the frame pointer is still, or again, the caller's
 * @machine: one that has a chain of them
 * @read: gives the code
 * @pc: where it was interrupted
 * @rule: set to what holds there instead, if so
 *
 * Return: false also if there is no telling.
 */
bool oprof_is_frameless(const struct oprof_machine *machine, oprof_code_reader *read,
			oprof_addr_t pc, struct oprof_unwind_rule *rule)
{
	__u32 code[2];

	if (machine != &oprof_arm64)
		return read(code, pc, sizeof(code)) && x86_is_frameless(machine, code, rule);

	/* The CFA only has to lie between our stack pointer and the caller's CFA. */
	*rule = (struct oprof_unwind_rule) {
		.kind = OPROF_UNWIND_FRAME_POINTER,
		.base = machine->fp,
		.link = machine->link,
		.cfa_offset = machine->word,
	};
	return arm64_link_is_live(read, pc);
}
