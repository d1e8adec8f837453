// SPDX-License-Identifier: GPL-2.0
/* libdw decodes DWARF expressions, but has no public way to evaluate one. */
#include <dwarf.h>

#include "unwind/state.h"

#define OPERANDS_MAX 16

static bool read_register(const struct frame_state *state, u64 number, u64 offset, u64 *value)
{
	if (number >= OPROF_USER_REGS_MAX)
		return false;
	*value = state->regs[number] + offset;
	return true;
}

/* The operations that take nothing from the stack. */
static bool operand(const struct frame_state *state, const Dwarf_Op *op, u64 cfa, u64 *value)
{
	switch (op->atom) {
	case DW_OP_lit0 ... DW_OP_lit31:
		*value = op->atom - DW_OP_lit0;
		return true;
	case DW_OP_const1u ... DW_OP_consts:
		*value = op->number;
		return true;
	case DW_OP_call_frame_cfa:
		*value = cfa;
		return true;
	case DW_OP_breg0 ... DW_OP_breg31:
		return read_register(state, op->atom - DW_OP_breg0, op->number, value);
	case DW_OP_bregx:
	case DW_OP_regx:
		return read_register(state, op->number, op->atom == DW_OP_bregx ? op->number2 : 0,
				     value);
	default:
		return false;
	}
}

static bool combine(u8 atom, u64 *left, u64 right)
{
	switch (atom) {
	case DW_OP_plus:
		*left += right;
		return true;
	case DW_OP_minus:
		*left -= right;
		return true;
	case DW_OP_mul:
		*left *= right;
		return true;
	case DW_OP_and:
		*left &= right;
		return true;
	case DW_OP_shl:
		*left = right < 64 ? *left << right : 0;
		return true;
	case DW_OP_ge:
		*left = (s64)*left >= (s64)right;
		return true;
	case DW_OP_drop:
		return true;
	default:
		return false;
	}
}

bool evaluate(const struct frame_state *state, const Dwarf_Op ops[], size_t nr_ops, u64 cfa,
	      u64 *result)
{
	u64 stack[OPERANDS_MAX];
	unsigned int depth = 0;
	bool ok = true;

	for (const Dwarf_Op *op = ops; ok && op < ops + nr_ops; op++) {
		if (depth < OPERANDS_MAX && operand(state, op, cfa, &stack[depth])) {
			depth++;
		} else if (depth && op->atom == DW_OP_deref) {
			ok = read_stack(state, stack[depth - 1], &stack[depth - 1]);
		} else if (depth && op->atom == DW_OP_plus_uconst) {
			stack[depth - 1] += op->number;
		} else if (op->atom != DW_OP_stack_value) {
			ok = depth > 1 && combine(op->atom, &stack[depth - 2], stack[depth - 1]);
			depth--;
		}
	}
	if (!ok || !depth)
		return false;
	*result = stack[depth - 1];
	return true;
}
