/* SPDX-License-Identifier: GPL-2.0 */
/* A thread's registers in one frame, and the copy of its stack. */
#ifndef OPROF_UNWIND_STATE_H
#define OPROF_UNWIND_STATE_H

#include <elfutils/libdw.h>
#include <linux/oprof.h>
#include <string.h>

#include "util/base.h"

/* Registers are given by DWARF number. */
struct machine {
	u16 elf_machine;
	u8 word_size;
	u8 sp;
	u8 fp;
	u8 return_address;
	bool has_link_register;
};

struct frame_state {
	const struct machine *machine;
	u64 regs[OPROF_USER_REGS_MAX];
	u64 pc;
	const u8 *stack;
	u64 stack_start;
	u64 stack_size;
};

/* Leaves @value alone if @address is outside the copy. */
static inline bool read_stack(const struct frame_state *state, u64 address, u64 *value)
{
	u64 at = address - state->stack_start;
	u32 narrow;

	if (at >= state->stack_size || state->stack_size - at < state->machine->word_size)
		return false;
	if (state->machine->word_size == sizeof(*value)) {
		memcpy(value, state->stack + at, sizeof(*value));
	} else {
		memcpy(&narrow, state->stack + at, sizeof(narrow));
		*value = narrow;
	}
	return true;
}

/* Evaluates the DWARF operations that compilers and C libraries use in .eh_frame. */
bool evaluate(const struct frame_state *state, const Dwarf_Op ops[], size_t nr_ops, u64 cfa,
	      u64 *result);

#endif
