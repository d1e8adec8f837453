// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <string.h>

#include "unwind/cfi_row.h"

#define PLT_ENTRY_SIZE	16
#define PLT_SIZE_MAX	(16 << 20)

static bool fits(s64 offset)
{
	return offset == (s32)offset;
}

static bool take_register(struct bytes *expression, u64 *number, s64 *offset)
{
	u8 op = take_u8(expression);

	*number = op - DW_OP_breg0;
	*offset = (s64)take_sleb(expression);
	return op >= DW_OP_breg0 && op <= DW_OP_breg31;
}

static bool take_op(struct bytes *expression, u8 op)
{
	return bytes_left(expression) && *expression->at == op && take_u8(expression);
}

struct cfi_place cfi_place_of_expression(struct bytes expression)
{
	struct cfi_place place = { .how = PLACE_FROM_REGISTER };

	if (!take_register(&expression, &place.number, &place.offset) || bytes_left(&expression))
		place.how = PLACE_UNKNOWN;
	return place;
}

/*
 * In a lazy PLT, the CFA is a word further up from some byte of each entry on. Returns
 * that byte, or 0 if this is not the rest of such an expression.
 */
static unsigned int plt_threshold(struct bytes rest)
{
	u64 pc;
	s64 offset;
	u8 threshold;

	if (!take_register(&rest, &pc, &offset) || offset || !take_op(&rest, DW_OP_lit15) ||
	    !take_op(&rest, DW_OP_and))
		return 0;
	threshold = take_u8(&rest) - DW_OP_lit0;
	return threshold < PLT_ENTRY_SIZE && take_op(&rest, DW_OP_ge) ? threshold : 0;
}

static bool set_cfa(const struct oprof_machine *machine, const struct cfi_row *row,
		    struct oprof_unwind_rule *rule, unsigned int *threshold)
{
	struct bytes rest = row->cfa_expression;
	s64 offset = row->cfa_offset, addend = 0;
	u64 base = row->cfa_register;

	if (bytes_left(&rest) && !take_register(&rest, &base, &offset))
		return false;
	if (take_op(&rest, DW_OP_deref)) {
		rule->flags |= OPROF_UNWIND_INDIRECT;
		if (take_op(&rest, DW_OP_plus_uconst))
			addend = (s64)take_uleb(&rest);
	} else if (bytes_left(&rest)) {
		*threshold = plt_threshold(rest);
	}
	rule->base = base;
	rule->cfa_offset = (s32)offset;
	rule->addend = (s32)addend;
	return (*threshold || !bytes_left(&rest)) && base < machine->nr_regs && fits(offset) &&
	       fits(addend);
}

static bool set_return_address(const struct oprof_machine *machine, const struct cfi_row *row,
			       struct oprof_unwind_rule *rule)
{
	const struct cfi_place *place = &row->places[COLUMN_RA];
	u64 link = place->how == PLACE_UNCHANGED ? row->ra_register : place->number;

	if (place->how == PLACE_FROM_CFA) {
		rule->ra_offset = (s32)place->offset;
		return place->offset && fits(place->offset);
	}
	rule->link = link;
	return (place->how == PLACE_UNCHANGED || place->how == PLACE_IN_REGISTER) &&
	       link < machine->nr_regs;
}

/* Returns the offset to put in @rule, and sets one of the two flags if need be. */
static s32 saved_at(const struct oprof_machine *machine, const struct cfi_place *place,
		    struct oprof_unwind_rule *rule, u8 from_base, u8 lost)
{
	if (place->how == PLACE_UNCHANGED)
		return 0;
	if (place->how == PLACE_FROM_CFA && place->offset && fits(place->offset)) {
		/* An epilogue's CFI goes on pointing at what has been popped. */
		bool is_popped = rule->base == machine->sp && !(rule->flags & OPROF_UNWIND_INDIRECT) &&
				 place->offset + rule->cfa_offset < 0;

		return is_popped ? 0 : (s32)place->offset;
	}
	if (place->how == PLACE_FROM_REGISTER && place->number == rule->base && fits(place->offset)) {
		rule->flags |= from_base;
		return (s32)place->offset;
	}
	rule->flags |= lost;
	return 0;
}

static void add_plt(struct sketch *sketch, const struct oprof_unwind_rule *rule, u64 start, u64 end,
		    unsigned int threshold)
{
	struct oprof_unwind_rule pushed = *rule;

	pushed.cfa_offset = (s32)((u32)rule->cfa_offset + sketch->machine->word);
	for (u64 at = start; at < end && at - start < PLT_SIZE_MAX; at++)
		sketch_add(sketch, at, at + 1, at % PLT_ENTRY_SIZE < threshold ? rule : &pushed);
}

void cfi_row_add(struct sketch *sketch, const struct cfi_row *row, u64 start, u64 end)
{
	const struct oprof_machine *machine = sketch->machine;
	struct oprof_unwind_rule rule = { .kind = OPROF_UNWIND_CFA };
	unsigned int threshold = 0;

	if (row->places[COLUMN_RA].how == PLACE_UNDEFINED) {
		sketch_add_kind(sketch, start, end, OPROF_UNWIND_OUTERMOST);
		return;
	}
	/* longjmp() and its like give the caller a stack pointer other than the CFA. */
	if (row->places[COLUMN_SP].how != PLACE_UNCHANGED ||
	    !set_cfa(machine, row, &rule, &threshold) || !set_return_address(machine, row, &rule)) {
		sketch_add_kind(sketch, start, end, OPROF_UNWIND_NONE);
		return;
	}

	rule.fp_offset = saved_at(machine, &row->places[COLUMN_FP], &rule,
				  OPROF_UNWIND_FP_FROM_BASE, OPROF_UNWIND_FP_LOST);
	rule.spare_offset = saved_at(machine, &row->places[COLUMN_SPARE], &rule,
				     OPROF_UNWIND_SPARE_FROM_BASE, OPROF_UNWIND_SPARE_LOST);
	if (threshold)
		add_plt(sketch, &rule, start, end, threshold);
	else
		sketch_add(sketch, start, end, &rule);
}
