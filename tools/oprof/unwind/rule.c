// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>

#include "unwind/rule.h"
#include "util/alloc.h"

/* libdw's description of where a register is: an expression, or else none. */
struct register_ops {
	Dwarf_Op room[3];
	Dwarf_Op *ops;
	size_t count;
};

static void get_register(Dwarf_Frame *frame, int number, struct register_ops *where)
{
	if (dwarf_frame_register(frame, number, where->room, &where->ops, &where->count))
		*where = (struct register_ops){};
}

static bool is_small(Dwarf_Word offset)
{
	return (s64)offset == (s32)offset;
}

static bool is_saved_near_cfa(const struct register_ops *where)
{
	return where->count == 2 && where->ops[0].atom == DW_OP_call_frame_cfa &&
	       where->ops[1].atom == DW_OP_plus_uconst && is_small(where->ops[1].number);
}

static struct rule *rule_new(u32 nr_saved)
{
	return xcalloc(1, sizeof(struct rule) + nr_saved * sizeof(struct saved_register));
}

/* Returns NULL if the frame needs expressions. */
static struct rule *simple_rule(Dwarf_Frame *frame, const struct machine *machine)
{
	struct saved_register saved[OPROF_USER_REGS_MAX];
	struct register_ops where;
	struct rule *rule;
	u32 nr_saved = 0;
	size_t nr_ops;
	Dwarf_Op *cfa;

	if (dwarf_frame_cfa(frame, &cfa, &nr_ops) || nr_ops != 1 || cfa->atom != DW_OP_bregx ||
	    cfa->number >= OPROF_USER_REGS_MAX || !is_small(cfa->number2))
		return NULL;

	for (int number = 0; number <= machine->return_address; number++) {
		get_register(frame, number, &where);
		if (!where.count || number == machine->sp)
			continue;
		if (!is_saved_near_cfa(&where))
			return NULL;
		saved[nr_saved++] = (struct saved_register){ number, (s32)where.ops[1].number };
	}

	rule = rule_new(nr_saved);
	rule->cfa_register = cfa->number;
	rule->cfa_offset = (s32)cfa->number2;
	rule->nr_saved = nr_saved;
	memcpy(rule->saved, saved, nr_saved * sizeof(*saved));
	return rule;
}

struct rule *rule_from_cfi(Dwarf_CFI *cfi, u64 address, const struct machine *machine)
{
	struct register_ops where;
	bool is_signal_frame;
	int return_address;
	Dwarf_Frame *frame;
	struct rule *rule;

	if (dwarf_cfi_addrframe(cfi, address, &frame))
		return NULL;
	return_address = dwarf_frame_info(frame, NULL, NULL, &is_signal_frame);
	if (return_address < 0 || return_address > machine->return_address) {
		free(frame);
		return NULL;
	}
	get_register(frame, return_address, &where);

	rule = simple_rule(frame, machine);
	if (rule) {
		free(frame);
	} else {
		rule = rule_new(0);
		rule->frame = frame;
	}
	/* An empty expression means "undefined"; none at all, "unchanged". */
	rule->is_outermost = where.ops && !where.count;
	rule->is_signal_frame = is_signal_frame;
	rule->return_address = return_address;
	return rule;
}

struct rule *rule_at_entry(const struct machine *machine)
{
	struct rule *rule = rule_new(1);

	rule->return_address = machine->return_address;
	rule->cfa_register = machine->sp;
	if (!machine->has_link_register) {
		rule->cfa_offset = machine->word_size;
		rule->saved[0] = (struct saved_register){ rule->return_address, -rule->cfa_offset };
		rule->nr_saved = 1;
	}
	return rule;
}

void rule_free(struct rule *rule)
{
	if (rule)
		free(rule->frame);
	free(rule);
}

static bool recover(const struct frame_state *state, const struct register_ops *where, u64 cfa,
		    u64 *value)
{
	u8 last = where->ops[where->count - 1].atom;
	u64 address;

	if (last == DW_OP_stack_value || last == DW_OP_regx)
		return evaluate(state, where->ops, where->count, cfa, value);
	return evaluate(state, where->ops, where->count, cfa, &address) &&
	       read_stack(state, address, value);
}

static bool apply_expressions(const struct rule *rule, struct frame_state *state, u64 *cfa)
{
	struct frame_state callee = *state;
	struct register_ops where;
	size_t nr_ops;
	Dwarf_Op *ops;

	/* On x86 the return address's column doubles as the pc, which PLTs' CFI reads. */
	if (!state->machine->has_link_register)
		callee.regs[state->machine->return_address] = state->pc;
	if (dwarf_frame_cfa(rule->frame, &ops, &nr_ops) || !evaluate(&callee, ops, nr_ops, 0, cfa))
		return false;

	for (int number = 0; number <= state->machine->return_address; number++) {
		get_register(rule->frame, number, &where);
		if (where.count && !recover(&callee, &where, *cfa, &state->regs[number]) &&
		    number == rule->return_address)
			return false;
	}
	return true;
}

/*
 * A register that cannot be read keeps its value. That is right in an epilogue,
 * where the CFI still points below the stack pointer at what has been popped.
 */
bool rule_apply(const struct rule *rule, struct frame_state *state)
{
	u64 cfa = state->regs[rule->cfa_register] + rule->cfa_offset;

	if (rule->frame && !apply_expressions(rule, state, &cfa))
		return false;
	for (u32 i = 0; i < rule->nr_saved; i++) {
		const struct saved_register *saved = &rule->saved[i];

		if (!read_stack(state, cfa + saved->offset, &state->regs[saved->number]) &&
		    saved->number == rule->return_address)
			return false;
	}
	state->regs[state->machine->sp] = cfa;
	state->pc = state->regs[rule->return_address];
	return true;
}
