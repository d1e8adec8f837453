// SPDX-License-Identifier: GPL-2.0
/*
 * Rules for MIPS code. Stripped files have next to no CFI, but keep .pdr, which says
 * where each function starts and how large its frame gets. When it has that frame, and
 * where the return address is meanwhile, comes from following its branches.
 */
#include "unwind/sources.h"
#include "util/alloc.h"

#define FUNCTION_LENGTH_MAX	(1 << 18)
#define ENTRY_WORDS		8

enum { PDR_ADDRESS, PDR_FRAME_SIZE = 5, PDR_FRAME_REGISTER };
enum { T9 = 25, SP = 29, FP, RA };
enum { SPECIAL, REGIMM, J, JAL, BEQ, BGTZ = 7, ADDIU = 9, COP1 = 17, BEQL = 20, BGTZL = 23,
	LW = 35, SW = 43 };
enum { JR = 8, JALR, ADDU = 33, SUBU = 35, OR = 37 };

#define OPCODE(code)	((code) >> 26)
#define RS(code)	((code) >> 21 & 31)
#define RT(code)	((code) >> 16 & 31)
#define RD(code)	((code) >> 11 & 31)
#define FUNCTION(code)	((code) & 63)
#define IMMEDIATE(code)	((s32)(int16_t)(code))

struct function {
	u64 start;
	s32 frame_size;
	bool has_fp;
};

/* Before an instruction. Depths are how far a register is below the CFA. */
struct state {
	bool is_reached;
	bool by_fp;
	bool is_lost;
	s32 sp_depth, fp_depth;
	s32 first_depth;	/* a large frame is made in two steps */
	s32 ra_offset, fp_offset;
};

struct pending {
	u32 index;
	struct state state;
};

struct flow {
	const struct function *function;
	u32 *code;
	struct state *states;
	u32 length;
	/* A call may not return, and then what follows it is reached in some other state. */
	struct pending *branches, *returns;
	size_t nr_branches, nr_returns;
	struct state at_table;	/* where it jumps by a table, if it does */
};

static void set_sp(const struct function *function, struct state *state, u32 code)
{
	bool is_move = (FUNCTION(code) == ADDU || FUNCTION(code) == OR) && !RT(code);

	if (is_move && RS(code) == FP && state->by_fp) {
		state->sp_depth = state->fp_depth;
		state->by_fp = false;
	} else if (state->by_fp) {
		return;
	} else if (RS(code) != SP || (FUNCTION(code) != ADDU && FUNCTION(code) != SUBU)) {
		state->is_lost = true;
	} else if (state->sp_depth != function->frame_size) {
		state->first_depth = state->sp_depth;
		state->sp_depth = function->frame_size;
	} else {
		state->sp_depth = state->first_depth;
		state->is_lost |= FUNCTION(code) == SUBU;
	}
}

static void save_or_restore(struct state *state, u32 code)
{
	s32 *saved = RT(code) == RA ? &state->ra_offset : &state->fp_offset;
	s32 offset = IMMEDIATE(code) - state->sp_depth;

	if (OPCODE(code) == SW && !*saved && offset < 0 && !state->by_fp)
		*saved = offset;
	else if (OPCODE(code) == LW && *saved == offset && !state->by_fp)
		*saved = 0;
}

static void execute(const struct function *function, struct state *state, u32 code)
{
	if (OPCODE(code) == ADDIU && RT(code) == SP && RS(code) == SP) {
		state->sp_depth = (s32)((u32)state->sp_depth - IMMEDIATE(code));
	} else if (OPCODE(code) == ADDIU && RT(code) == SP) {
		state->is_lost |= RS(code) != FP || !state->by_fp;
		state->sp_depth = (s32)((u32)state->fp_depth - IMMEDIATE(code));
		state->by_fp = false;
	} else if ((OPCODE(code) == SW || OPCODE(code) == LW) && RS(code) == SP && RT(code) >= FP) {
		save_or_restore(state, code);
	} else if (OPCODE(code) == LW && RT(code) == SP) {
		state->is_lost |= !state->by_fp;
	} else if (OPCODE(code) == SPECIAL && RD(code) == SP) {
		set_sp(function, state, code);
	} else if (OPCODE(code) == SPECIAL && RD(code) == FP && RS(code) == SP && !RT(code) &&
		   function->has_fp) {
		state->by_fp = true;
		state->fp_depth = state->sp_depth;
	}
}

enum transfer { STRAIGHT, BRANCH, BRANCH_LIKELY, JUMP, CALL, LEAVE };

static enum transfer transfer_of(u32 code)
{
	switch (OPCODE(code)) {
	case SPECIAL:
		if (FUNCTION(code) == JALR && RD(code))
			return CALL;
		return FUNCTION(code) == JR || FUNCTION(code) == JALR ? LEAVE : STRAIGHT;
	case REGIMM:
		if ((RT(code) & ~3) == 16)
			return CALL;
		if (RT(code) > 3)
			return STRAIGHT;
		return RT(code) & 2 ? BRANCH_LIKELY : BRANCH;
	case J:
		return JUMP;
	case JAL:
		return CALL;
	case BEQ ... BGTZ:
		return OPCODE(code) == BEQ && RS(code) == RT(code) ? JUMP : BRANCH;
	case BEQL ... BGTZL:
		return BRANCH_LIKELY;
	case COP1:
		return RS(code) == 8 ? BRANCH : STRAIGHT;
	default:
		return STRAIGHT;
	}
}

static u32 target_of(const struct flow *flow, u32 index)
{
	u32 code = flow->code[index], mask = (1U << 26) - 1;

	if (OPCODE(code) == J)
		return (code - flow->function->start / 4) & mask;
	return index + 1 + IMMEDIATE(code);
}

/* Go on from @index until control is transferred. */
static void follow(struct flow *flow, u32 index, struct state state)
{
	enum transfer transfer = STRAIGHT;
	struct state before;

	for (; index < flow->length && !flow->states[index].is_reached; index++) {
		flow->states[index] = state;
		transfer = transfer_of(flow->code[index]);
		if (transfer != STRAIGHT)
			break;
		execute(flow->function, &state, flow->code[index]);
	}
	if (transfer == STRAIGHT || index + 1 == flow->length)
		return;

	before = state;
	execute(flow->function, &state, flow->code[index + 1]);
	state.is_lost |= transfer == CALL && !state.ra_offset;
	/* A return address less one is in the delay slot, which has been executed by then. */
	if (!flow->states[index + 1].is_reached)
		flow->states[index + 1] = transfer == CALL ? state : before;
	/* Without a frame, a jump through t9 is a tail call. */
	if (transfer == LEAVE && RS(flow->code[index]) != RA &&
	    (state.sp_depth || RS(flow->code[index]) != T9))
		flow->at_table = state;

	if (transfer == CALL)
		flow->returns[flow->nr_returns++] = (struct pending){ index + 2, state };
	else if (transfer != LEAVE)
		flow->branches[flow->nr_branches++] = (struct pending){ target_of(flow, index), state };
	if (transfer == BRANCH || transfer == BRANCH_LIKELY)
		flow->branches[flow->nr_branches++] =
			(struct pending){ index + 2, transfer == BRANCH ? state : before };
}

static void follow_all(struct flow *flow, u32 index, struct state state)
{
	follow(flow, index, state);
	while (flow->nr_branches || flow->nr_returns) {
		struct pending next = flow->nr_branches ? flow->branches[--flow->nr_branches] :
							  flow->returns[--flow->nr_returns];

		follow(flow, next.index, next.state);
	}
}

static struct oprof_unwind_rule rule_for(const struct state *state)
{
	s32 depth = state->by_fp ? state->fp_depth : state->sp_depth;

	if (state->is_lost || depth < 0)
		return (struct oprof_unwind_rule){};
	return (struct oprof_unwind_rule){
		OPROF_UNWIND_CFA, .base = state->by_fp ? FP : SP, .link = state->ra_offset ? 0 : RA,
		.cfa_offset = depth, .ra_offset = state->ra_offset, .fp_offset = state->fp_offset,
	};
}

static void add_function(struct sketch *sketch, const struct function *function, u32 length)
{
	const struct state entry = { .is_reached = true };
	struct flow flow = {
		.function = function,
		.code = xcalloc(length, sizeof(*flow.code)),
		.states = xcalloc(length, sizeof(*flow.states)),
		.length = length,
		.branches = xcalloc(2ULL * length, sizeof(*flow.branches)),
		.returns = xcalloc(length, sizeof(*flow.returns)),
	};
	bool has_its_frame = false;

	for (u32 i = 0; i < length; i++)
		flow.code[i] = sketch_read_u32(sketch, function->start + 4ULL * i);
	follow_all(&flow, 0, entry);
	for (u32 i = 0; i < length; i++) {
		/* Without a table, what is left may be another function that .pdr lacks. */
		if (flow.at_table.is_reached)
			follow_all(&flow, i, flow.at_table);
		has_its_frame |= flow.states[i].sp_depth == function->frame_size;
	}

	for (u32 i = 0; has_its_frame && i < length; i++) {
		struct oprof_unwind_rule rule = rule_for(&flow.states[i]);
		u64 at = function->start + 4ULL * i;

		if (flow.states[i].is_reached)
			sketch_add(sketch, at, at + 4, &rule);
	}
	free(flow.code);
	free(flow.states);
	free(flow.branches);
	free(flow.returns);
}

static int by_start(const void *left, const void *right)
{
	const struct function *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start);
}

static struct function *read_functions(struct sketch *sketch, size_t *count)
{
	struct function *functions = NULL;
	struct section pdr;
	u32 words[ENTRY_WORDS];

	*count = 0;
	if (!section_by_name(sketch->elf, ".pdr", &pdr))
		return NULL;
	for (size_t at = 0; at + sizeof(words) <= pdr.data->d_size; at += sizeof(words)) {
		for (size_t i = 0; i < ENTRY_WORDS; i++)
			words[i] = elf_number(sketch->elf, (const u8 *)pdr.data->d_buf + at + 4 * i, 4);
		*array_push(functions, *count) = (struct function){
			words[PDR_ADDRESS], (s32)words[PDR_FRAME_SIZE], words[PDR_FRAME_REGISTER] == FP
		};
	}
	if (*count)
		qsort(functions, *count, sizeof(*functions), by_start);
	return functions;
}

/* How many instructions there are from @start to @limit, the entry point or the section's end. */
static u32 length_of(const struct sketch *sketch, u64 start, u64 limit)
{
	if (start < sketch->header.e_entry)
		limit = min_t(u64, limit, sketch->header.e_entry);
	for (size_t i = 0; i < sketch->nr_code; i++)
		if (start >= sketch->code[i].start && start < sketch->code[i].end)
			return min(limit, sketch->code[i].end) / 4 - start / 4;
	return 0;
}

void sketch_from_pdr(struct sketch *sketch)
{
	struct function *functions;
	size_t count;

	if (sketch->machine != &oprof_mips)
		return;
	functions = read_functions(sketch, &count);
	for (size_t i = 0; i < count; i++) {
		u64 start = functions[i].start;
		u32 length = length_of(sketch, start, i + 1 < count ? functions[i + 1].start :
								      UINT64_MAX);

		/* MIPS16 and microMIPS code is at odd addresses. */
		if (!start || !length || length > FUNCTION_LENGTH_MAX || start % 4)
			continue;
		if (start == sketch->header.e_entry && !functions[i].frame_size)
			sketch_add_kind(sketch, start, start + 4ULL * length, OPROF_UNWIND_OUTERMOST);
		else
			add_function(sketch, &functions[i], length);
	}
	free(functions);
	sketch_commit(sketch);
}
