/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The walker: from a task's registers to its callers' frames, by unwind tables and
 * else by frame pointers. The driver runs it on the current task, and the tool on
 * snapshots. Whoever includes this defines struct oprof_task first, and afterwards
 * the oprof_task_*() functions.
 *
 * Each step adds a frame or ends the walk, and memory is only read through the task.
 * So whatever a rule says, a walk is bounded and safe.
 */
#ifndef _OPROF_SAMPLE_UNWIND_WALK_H
#define _OPROF_SAMPLE_UNWIND_WALK_H

#include "sample/unwind/frameless.h"
#include "sample/unwind/rules.h"
#include "sample/unwind/step.h"

static __always_inline bool oprof_task_read(struct oprof_task *task, oprof_addr_t address,
					    unsigned int word, oprof_addr_t *value);
static bool oprof_task_read_code(void *to, oprof_addr_t from, unsigned int size);
/* As it was when the sample was taken. */
static bool oprof_task_register(struct oprof_task *task, unsigned int number, oprof_addr_t *value);
static __always_inline enum oprof_walk_end
oprof_task_range(struct oprof_task *task, oprof_addr_t address, struct oprof_range *range);
/* The frame that has been put at @slot has its part of the stack from @sp up. */
static __always_inline void oprof_task_note_frame(__u64 *slot, oprof_addr_t sp);

/* What there is to go by in an image. */
struct oprof_guide {
	const struct oprof_unwind_table *table;
	bool by_frame_pointer;	/* failing that */
	bool may_change;	/* its code, at the same offset */
};

static struct oprof_guide oprof_task_guide(struct oprof_task *task, unsigned int image);

/* In the cache, the commonest rules have these for a kind, so that one bit tells each. */
#define OPROF_STEP_BY_SP	0x10	/* OPROF_UNWIND_CFA, without flags */
#define OPROF_STEP_BY_FP	0x20	/* likewise, or with the next bit */
#define OPROF_STEP_CHAIN	0x40	/* OPROF_UNWIND_FRAME_POINTER */

/* No stack can be read here, nor at any offset that a frame is likely to have. */
#define OPROF_LOST	((oprof_addr_t)-1 - 0x100000)

static inline bool oprof_walk_is_interrupted(const struct oprof_walk *walk)
{
	return walk->next == walk->interrupted;
}

static noinline bool oprof_walk_read(struct oprof_walk *walk, oprof_addr_t address,
				     oprof_addr_t *value)
{
	return oprof_task_read(walk->task, address, walk->machine->word, value);
}

/* A register as it was at the last interruption. */
static bool oprof_walk_saved_register(struct oprof_walk *walk, unsigned int number,
				      oprof_addr_t *value)
{
	const struct oprof_machine *machine = walk->machine;
	oprof_addr_t place;

	if (number >= machine->nr_regs)
		return false;
	if (!walk->context)
		return oprof_task_register(walk->task, number, value);
	place = machine->context_order ? machine->context_order[number] :
		machine->context_first + number * machine->context_stride;
	return oprof_walk_read(walk, walk->context + place * machine->word, value);
}

/* A register in the current frame, if it is still known. */
static noinline bool oprof_walk_register(struct oprof_walk *walk, unsigned int number,
					 oprof_addr_t *value)
{
	const struct oprof_machine *machine = walk->machine;

	if (number == machine->sp || number == machine->fp) {
		*value = number == machine->sp ? walk->sp : walk->fp;
		return true;
	}
	if (number == machine->spare && walk->spare_at)
		return oprof_walk_read(walk, walk->spare_at, value);
	return (number == machine->spare || oprof_walk_is_interrupted(walk)) &&
	       oprof_walk_saved_register(walk, number, value);
}

/* For code without a rule of its own. Return whether the result will hold next time. */
static bool oprof_walk_look_at_code(struct oprof_walk *walk, oprof_addr_t address,
				    struct oprof_unwind_rule *rule)
{
	const struct oprof_machine *machine = walk->machine;
	bool interrupted = oprof_walk_is_interrupted(walk);
	const struct oprof_idiom *idiom;
	struct oprof_unwind_rule instead;
	__u32 code[2];

	*rule = (struct oprof_unwind_rule) {};
	if (machine->has_chain)
		*rule = (struct oprof_unwind_rule) {
			.kind = OPROF_UNWIND_FRAME_POINTER,
			.base = machine->fp,
			.cfa_offset = 2 * machine->word,
			.ra_offset = -machine->word,
			.fp_offset = -2 * machine->word,
		};
	if (!oprof_task_read_code(code, address + !interrupted, sizeof(code)))
		return false;

	idiom = oprof_idiom_find(machine, code);
	if (idiom)
		*rule = idiom->rule;
	else if (interrupted && machine->has_chain &&
		 oprof_is_frameless(machine, oprof_task_read_code, address, &instead))
		*rule = instead;
	return true;
}

/* Find the rule for the current frame, and put it in @step. NULL: there is no table. */
static noinline const struct oprof_unwind_rule *
oprof_walk_learn(struct oprof_walk *walk, struct oprof_step *step, oprof_addr_t address)
{
	const struct oprof_machine *machine = walk->machine;
	__u64 frame = walk->next[-1];
	struct oprof_guide guide = oprof_task_guide(walk->task, OPROF_FRAME_IMAGE(frame));
	struct oprof_unwind_rule *rule = &walk->scratch;
	const struct oprof_unwind_rule *found;
	bool lasts = true;

	if (guide.table && guide.table->machine == machine->elf_machine) {
		found = oprof_unwind_find(guide.table, OPROF_FRAME_OFFSET(frame));
		*rule = found ? *found : (struct oprof_unwind_rule) {};
	} else if (!guide.by_frame_pointer) {
		return NULL;
	}
	if (guide.by_frame_pointer || rule->kind == OPROF_UNWIND_FRAME_POINTER)
		lasts = oprof_walk_look_at_code(walk, address, rule) &&
			!(guide.may_change && oprof_walk_is_interrupted(walk));
	if (guide.by_frame_pointer && rule->kind == OPROF_UNWIND_NONE)
		return NULL;

	if (rule->kind == OPROF_UNWIND_FRAME_POINTER)
		rule->kind = OPROF_STEP_BY_FP | OPROF_STEP_CHAIN;
	else if (rule->kind == OPROF_UNWIND_CFA && !rule->flags && rule->base == machine->sp)
		rule->kind = OPROF_STEP_BY_SP;
	else if (rule->kind == OPROF_UNWIND_CFA && !rule->flags && rule->base == machine->fp)
		rule->kind = OPROF_STEP_BY_FP;
	if (lasts)
		*step = (struct oprof_step) { *rule, frame };
	return rule;
}

static enum oprof_walk_end oprof_walk_signal(struct oprof_walk *walk,
					     const struct oprof_unwind_rule *rule, bool sp_is_vague)
{
	const struct oprof_machine *machine = walk->machine;
	oprof_addr_t pc_place = machine->context_pc, in_record, in_context;

	walk->context = (sp_is_vague ? walk->fp - machine->signal_frame : walk->sp) +
			rule->cfa_offset;
	/* Long vector registers make the frame larger. The record and the context must agree. */
	if (sp_is_vague && (!oprof_walk_read(walk, walk->fp, &in_record) ||
			    !oprof_walk_saved_register(walk, machine->fp, &in_context) ||
			    in_record != in_context))
		return OPROF_WALK_NO_RULE;

	walk->spare_at = 0;
	walk->interrupted = walk->next + 1;
	if (oprof_walk_saved_register(walk, machine->sp, &walk->sp) &&
	    oprof_walk_saved_register(walk, machine->fp, &walk->fp) &&
	    oprof_walk_read(walk, walk->context + pc_place * machine->word, &walk->pc))
		return OPROF_WALK_GOES_ON;
	return OPROF_WALK_BAD_STACK;
}

/*
 * Do the part of a rare rule that the loop does not: find the CFA, and leave in
 * @walk->scratch where the registers are saved from there.
 */
static enum oprof_walk_end oprof_walk_simplify(struct oprof_walk *walk,
					       const struct oprof_unwind_rule *given,
					       oprof_addr_t *cfa)
{
	struct oprof_unwind_rule rule = *given;
	oprof_addr_t base;

	if (rule.kind != OPROF_UNWIND_CFA || !oprof_walk_register(walk, rule.base, &base) ||
	    (rule.flags & OPROF_UNWIND_AT_CALLS && oprof_walk_is_interrupted(walk)))
		return OPROF_WALK_NO_RULE;
	*cfa = base + rule.cfa_offset;
	if (rule.flags & OPROF_UNWIND_INDIRECT) {
		if (!oprof_walk_read(walk, *cfa, cfa))
			return OPROF_WALK_BAD_STACK;
		*cfa += rule.addend;
	}

	if (rule.flags & OPROF_UNWIND_FP_FROM_BASE) {
		if (!oprof_walk_read(walk, base + rule.fp_offset, &walk->fp))
			return OPROF_WALK_BAD_STACK;
		rule.fp_offset = 0;
	} else if (rule.flags & OPROF_UNWIND_FP_LOST) {
		walk->fp = OPROF_LOST;
	}
	if (rule.flags & (OPROF_UNWIND_SPARE_FROM_BASE | OPROF_UNWIND_SPARE_LOST)) {
		walk->spare_at = rule.flags & OPROF_UNWIND_SPARE_LOST ? OPROF_LOST :
									base + rule.spare_offset;
		rule.spare_offset = 0;
	}
	walk->scratch = rule;
	return OPROF_WALK_GOES_ON;
}

/* The CFA is not above the stack pointer. Any other frame only goes up, and so cannot loop. */
static enum oprof_walk_end oprof_walk_goes_down(const struct oprof_walk *walk,
						const struct oprof_unwind_rule *rule,
						oprof_addr_t cfa)
{
	/* A function that has made no call may have no frame. */
	if (oprof_walk_is_interrupted(walk))
		return cfa == walk->sp || rule->flags & OPROF_UNWIND_OTHER_STACK ?
		       OPROF_WALK_GOES_ON : OPROF_WALK_BAD_STACK;
	/* Start-up code ends a chain with 0, or some small number. */
	if (rule->kind & OPROF_STEP_CHAIN && walk->fp < 4096)
		return OPROF_WALK_WHOLE;
	return rule->flags & OPROF_UNWIND_OTHER_STACK ? OPROF_WALK_GOES_ON : OPROF_WALK_BAD_STACK;
}

/* The loop keeps these in registers, and the functions that it calls see them in @walk. */
#define OPROF_WALK_CALL(call) ({			\
	typeof(call) result;				\
							\
	walk->sp = sp;					\
	walk->fp = fp;					\
	walk->next = next;				\
	result = call;					\
	result;						\
})

/**
 * oprof_walk() - add the callers of a frame
 * @walk: has all set up to @end. @next is moved past them.
 * @word: that of its machine, as a constant
 * @record_floats: a frame record can be anywhere in its frame, so that following the
 *	chain does not give the stack pointer. Also a constant.
 *
 * Return: why there are no more.
 */
static __always_inline enum oprof_walk_end oprof_walk(struct oprof_walk *walk,
						      const unsigned int word,
						      const bool record_floats)
{
	oprof_addr_t sp = walk->sp, fp = walk->fp, address = walk->pc, mask = walk->address_mask;
	struct oprof_step *steps = walk->steps->by_hash, *step;
	__u64 *next = walk->next, *end = walk->end, frame = next[-1];
	unsigned int kind = OPROF_UNWIND_NONE;
	struct oprof_range range = walk->range;
	const struct oprof_unwind_rule *rule;
	struct oprof_task *task = walk->task;
	enum oprof_walk_end why;

	walk->spare_at = 0;
	walk->context = 0;
	walk->interrupted = next;
	for (;;) {
		bool sp_is_vague = record_floats && kind & OPROF_STEP_CHAIN;
		oprof_addr_t cfa, found;

		step = &steps[(__u32)frame * 0x9e3779b1U >> (32 - OPROF_STEP_BITS)];
		rule = &step->rule;
		if (unlikely(step->frame != frame)) {
			rule = OPROF_WALK_CALL(oprof_walk_learn(walk, step, address));
			why = OPROF_WALK_NO_TABLE;
			if (!rule)
				break;
		}

		kind = rule->kind;
		if (kind & OPROF_STEP_BY_FP) {
			cfa = fp + rule->cfa_offset;
		} else if (likely(kind & OPROF_STEP_BY_SP && !sp_is_vague)) {
			cfa = sp + rule->cfa_offset;
		} else if (kind == OPROF_UNWIND_OUTERMOST) {
			why = OPROF_WALK_WHOLE;
			break;
		} else if (kind == OPROF_STEP_BY_SP) {
			/* If the function has a record, then the frame pointer is at that. */
			why = OPROF_WALK_NO_RULE;
			if (!rule->fp_offset || rule->ra_offset != (__s64)rule->fp_offset + word)
				break;
			cfa = fp - rule->fp_offset;
		} else if (kind == OPROF_UNWIND_SIGNAL) {
			why = OPROF_WALK_CALL(oprof_walk_signal(walk, rule, sp_is_vague));
			if (why)
				break;
			sp = walk->sp;
			fp = walk->fp;
			address = walk->pc;
			goto place;
		} else {
			why = sp_is_vague && rule->base != walk->machine->fp ? OPROF_WALK_NO_RULE :
			      OPROF_WALK_CALL(oprof_walk_simplify(walk, rule, &walk->pc));
			if (why)
				break;
			rule = &walk->scratch;
			cfa = walk->pc;
			fp = walk->fp;
		}
		if (unlikely(cfa <= sp)) {
			why = OPROF_WALK_CALL(oprof_walk_goes_down(walk, rule, cfa));
			if (why)
				break;
		}

		why = OPROF_WALK_BAD_STACK;
		if (likely(rule->ra_offset)) {
			if (unlikely(!oprof_task_read(task, cfa + rule->ra_offset, word, &found)))
				break;
		} else if (OPROF_WALK_CALL(oprof_walk_register(walk, rule->link, &walk->pc))) {
			found = walk->pc;
		} else {
			why = OPROF_WALK_NO_RULE;
			break;
		}
		if (rule->fp_offset &&
		    unlikely(!oprof_task_read(task, cfa + rule->fp_offset, word, &fp)))
			break;
		if (!record_floats && rule->spare_offset)
			walk->spare_at = cfa + rule->spare_offset;
		sp = cfa;
		address = (found & mask) - 1;
place:
		if (unlikely(address - range.start >= range.size)) {
			/* Or it ends the chain with a return address of 0. */
			why = address + 1 || !(kind & OPROF_STEP_CHAIN) ?
			      oprof_task_range(task, address, &range) : OPROF_WALK_WHOLE;
			if (why)
				break;
		}
		why = OPROF_WALK_TOO_DEEP;
		if (unlikely(next == end))
			break;
		frame = address + range.bias;
		oprof_task_note_frame(next, sp);
		*next++ = frame;
	}
	walk->next = next;
	return why;
}

#endif /* _OPROF_SAMPLE_UNWIND_WALK_H */
