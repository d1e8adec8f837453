// SPDX-License-Identifier: GPL-2.0
/*
 * Runs the programs of .eh_frame and .debug_frame. libdw gives the row for one address
 * by running a program from its start, which for every row of a large image takes minutes.
 */
#include <dwarf.h>
#include <string.h>

#include "unwind/cfi_row.h"
#include "unwind/sources.h"
#include "util/alloc.h"

#define REMEMBERED_MAX	8
#define SMALL_OPERAND	0x3f

struct interpreter {
	struct sketch *sketch;
	Dwarf_CIE cie;
	struct cfi_row initial, row;
	struct cfi_row remembered[REMEMBERED_MAX];
	unsigned int nr_remembered;
	u64 at, end;
};

/* NR_COLUMNS for a register that a walk does not follow. */
static enum cfi_column column_of(const struct interpreter *run, u64 number)
{
	const struct oprof_machine *machine = run->sketch->machine;

	if (number == run->row.ra_register)
		return COLUMN_RA;
	if (number == machine->fp)
		return COLUMN_FP;
	if (number == machine->spare)
		return COLUMN_SPARE;
	return number == machine->sp ? COLUMN_SP : NR_COLUMNS;
}

static void set_place(struct interpreter *run, u64 number, struct cfi_place place)
{
	enum cfi_column column = column_of(run, number);

	if (column < NR_COLUMNS)
		run->row.places[column] = place;
}

static s64 scaled(const struct interpreter *run, u64 offset)
{
	return (s64)(offset * run->cie.data_alignment_factor);
}

static void set_saved(struct interpreter *run, u64 number, u64 offset)
{
	set_place(run, number, (struct cfi_place){ PLACE_FROM_CFA, .offset = scaled(run, offset) });
}

static void restore(struct interpreter *run, u64 number)
{
	enum cfi_column column = column_of(run, number);

	if (column < NR_COLUMNS)
		run->row.places[column] = run->initial.places[column];
}

static void advance(struct interpreter *run, u64 steps)
{
	u64 next = run->at + min(steps * run->cie.code_alignment_factor, run->end - run->at);

	if (next > run->at)
		cfi_row_add(run->sketch, &run->row, run->at, next);
	run->at = next;
}

static void advance_by_operand(struct interpreter *run, struct bytes *program, unsigned int size)
{
	struct bytes operand = take_bytes(program, size);

	advance(run, elf_number(run->sketch->elf, operand.at, operand.end - operand.at));
}

/* The operations whose first operand is a register. */
static bool step_on_register(struct interpreter *run, struct bytes *program, u8 op)
{
	struct cfi_place place = { .how = PLACE_UNKNOWN };
	u64 number = take_uleb(program);

	switch (op) {
	case DW_CFA_def_cfa:
	case DW_CFA_def_cfa_sf:
		run->row.cfa_offset = op == DW_CFA_def_cfa ? (s64)take_uleb(program) :
							     scaled(run, take_sleb(program));
		__attribute__((__fallthrough__));
	case DW_CFA_def_cfa_register:
		run->row.cfa_register = number;
		run->row.cfa_expression = (struct bytes){};
		return true;
	case DW_CFA_offset_extended:
	case DW_CFA_offset_extended_sf:
		set_saved(run, number, take_leb(program, op == DW_CFA_offset_extended_sf));
		return true;
	case DW_CFA_restore_extended:
		restore(run, number);
		return true;
	case DW_CFA_undefined:
		place.how = PLACE_UNDEFINED;
		break;
	case DW_CFA_same_value:
		place.how = PLACE_UNCHANGED;
		break;
	case DW_CFA_register:
		place.number = take_uleb(program);
		place.how = place.number == number ? PLACE_UNCHANGED : PLACE_IN_REGISTER;
		break;
	case DW_CFA_expression:
		place = cfi_place_of_expression(take_bytes(program, take_uleb(program)));
		break;
	case DW_CFA_val_expression:
		take_bytes(program, take_uleb(program));
		break;
	case DW_CFA_val_offset:
	case DW_CFA_val_offset_sf:
		take_uleb(program);
		break;
	default:
		return false;
	}
	set_place(run, number, place);
	return true;
}

/* Returns false if there is no going on. */
static bool step(struct interpreter *run, struct bytes *program)
{
	u8 op = take_u8(program);

	switch (op > SMALL_OPERAND ? op & ~SMALL_OPERAND : op) {
	case DW_CFA_advance_loc:
		advance(run, op & SMALL_OPERAND);
		return true;
	case DW_CFA_offset:
		set_saved(run, op & SMALL_OPERAND, take_uleb(program));
		return true;
	case DW_CFA_restore:
		restore(run, op & SMALL_OPERAND);
		return true;
	case DW_CFA_advance_loc1:
	case DW_CFA_advance_loc2:
	case DW_CFA_advance_loc4:
		advance_by_operand(run, program, 1 << (op - DW_CFA_advance_loc1));
		return true;
	case DW_CFA_def_cfa_offset:
		run->row.cfa_offset = (s64)take_uleb(program);
		return true;
	case DW_CFA_def_cfa_offset_sf:
		run->row.cfa_offset = scaled(run, take_sleb(program));
		return true;
	case DW_CFA_def_cfa_expression:
		run->row.cfa_expression = take_bytes(program, take_uleb(program));
		return bytes_left(&run->row.cfa_expression);
	case DW_CFA_remember_state:
		if (run->nr_remembered == REMEMBERED_MAX)
			return false;
		run->remembered[run->nr_remembered++] = run->row;
		return true;
	case DW_CFA_restore_state:
		if (!run->nr_remembered)
			return false;
		run->row = run->remembered[--run->nr_remembered];
		return true;
	case DW_CFA_GNU_args_size:
		take_uleb(program);
		return true;
	case DW_CFA_nop:
	case DW_CFA_AARCH64_negate_ra_state:	/* a walk strips every return address */
		return true;
	default:
		return step_on_register(run, program, op);
	}
}

static bool run_program(struct interpreter *run, struct bytes program)
{
	while (bytes_left(&program))
		if (!step(run, &program))
			return false;
	return true;
}

static bool enter_cie(struct interpreter *run, const struct frame_section *frames, Dwarf_Off offset)
{
	if (!frame_section_cie(frames, offset, &run->cie))
		return false;
	run->row = (struct cfi_row){
		.cfa_register = OPROF_NO_REGISTER,
		.ra_register = run->cie.return_address_register,
	};
	run->initial = run->row;
	run->at = run->end;
	run->nr_remembered = 0;
	if (!run_program(run, (struct bytes){ run->cie.initial_instructions,
					      run->cie.initial_instructions_end }))
		return false;
	run->initial = run->row;
	return true;
}

static void run_entry(struct interpreter *run, const struct frame_entry *entry)
{
	struct bytes program = { entry->program, entry->program_end };
	/* Thumb code may be given with its lowest bit set. */
	u64 thumb = run->sketch->machine == &oprof_arm ? entry->start & 1 : 0;

	run->at = entry->start - thumb;
	run->end = entry->end - thumb;
	/* A trampoline's CFI is many expressions. The kernel's frame is simpler to go by. */
	if (strchr(run->cie.augmentation, 'S')) {
		sketch_from_idioms(run->sketch, (struct range){ run->at, run->end });
		return;
	}

	if (run->cie.augmentation[0] == 'z')
		take_bytes(&program, take_uleb(&program));
	run->row = run->initial;
	run->nr_remembered = 0;
	if (run_program(run, program))
		cfi_row_add(run->sketch, &run->row, run->at, run->end);
	else
		sketch_add_kind(run->sketch, run->at, run->end, OPROF_UNWIND_NONE);
}

static int by_start(const void *left, const void *right)
{
	const struct frame_entry *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start);
}

void sketch_from_cfi(struct sketch *sketch, const struct frame_section *frames)
{
	struct interpreter run = { .sketch = sketch };
	size_t count;
	struct frame_entry *entries = frame_section_entries(frames, &count);
	bool has_cie = false;

	/* There are far fewer of these to sort than of rows. */
	if (count)
		qsort(entries, count, sizeof(*entries), by_start);
	for (size_t i = 0; i < count; i++) {
		if (!i || entries[i].cie != entries[i - 1].cie)
			has_cie = enter_cie(&run, frames, entries[i].cie);
		if (has_cie)
			run_entry(&run, &entries[i]);
	}
	free(entries);
	sketch_commit(sketch);
}
