/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How to get from a frame to its caller's. libdw runs a function's CFI program to
 * find that out, which is slow, so the answer for each address is kept as a rule.
 * Nearly all are a register plus a constant, and a few loads relative to that.
 */
#ifndef OPROF_UNWIND_RULE_H
#define OPROF_UNWIND_RULE_H

#include "unwind/state.h"

struct saved_register {
	u32 number;
	s32 offset;	/* from the CFA, the caller's stack pointer */
};

struct rule {
	Dwarf_Frame *frame;	/* if set, the rule is not of the simple kind */
	bool is_outermost;
	bool is_signal_frame;	/* the "caller" was interrupted, and made no call */
	u8 return_address;	/* the register that holds it after the step */
	u8 cfa_register;
	s32 cfa_offset;
	u32 nr_saved;
	struct saved_register saved[];
};

/* Returns NULL if @cfi says nothing of @address. */
struct rule *rule_from_cfi(Dwarf_CFI *cfi, u64 address, const struct machine *machine);
/* The rule for code that has not touched the stack since it was called. */
struct rule *rule_at_entry(const struct machine *machine);
void rule_free(struct rule *rule);

/* Makes @state the caller's. Fails if the return address is outside the copy of the stack. */
bool rule_apply(const struct rule *rule, struct frame_state *state);

#endif
