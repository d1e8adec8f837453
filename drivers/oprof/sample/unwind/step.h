/* SPDX-License-Identifier: GPL-2.0 */
/* The walker's types, for those who keep its state or count its results. */
#ifndef _OPROF_SAMPLE_UNWIND_STEP_H
#define _OPROF_SAMPLE_UNWIND_STEP_H

#include "sample/unwind/env.h"

#define OPROF_STEP_BITS	10

/* How a walk ends. */
enum oprof_walk_end {
	OPROF_WALK_GOES_ON,
	OPROF_WALK_WHOLE,
	OPROF_WALK_TOO_DEEP,
	OPROF_WALK_NO_TABLE,	/* the last frame's image has none */
	OPROF_WALK_NO_RULE,	/* or that does not tell who called the frame */
	OPROF_WALK_BAD_STACK,	/* it cannot be read, goes down, or does not lead to code */
	OPROF_WALK_NOT_NOW,	/* it cannot be done from this context */
};

/* An address in the range, plus @bias, is its frame. */
struct oprof_range {
	oprof_addr_t start;
	oprof_addr_t size;
	__u64 bias;
};

/* The rule that was found for a frame. No frame with a rule is 0. */
struct oprof_step {
	struct oprof_unwind_rule rule;
	__u64 frame;
};

/* Frames are the same in every process, so this outlasts any mapping. */
struct oprof_steps {
	struct oprof_step by_hash[1 << OPROF_STEP_BITS];
};

/**
 * struct oprof_walk - one walk
 * @task: whose
 * @machine: its ABI
 * @steps: the cache
 * @address_mask: the bits of a return address that are an address
 * @pc: where the task was interrupted
 * @sp: the stack pointer in the current frame
 * @fp: likewise the frame pointer
 * @range: the code that @pc is in
 * @next: where the next frame goes; the one before it is the current one
 * @end: the end of the room for them
 * @spare_at: where the spare register is saved; 0 if it has not been
 * @context: the struct sigcontext of the last signal frame, or 0
 * @interrupted: @next, when the current frame was not one that made a call
 * @scratch: a rule that is not to be cached
 */
struct oprof_walk {
	struct oprof_task *task;
	const struct oprof_machine *machine;
	struct oprof_steps *steps;
	oprof_addr_t address_mask;
	oprof_addr_t pc;
	oprof_addr_t sp;
	oprof_addr_t fp;
	struct oprof_range range;
	__u64 *next;
	__u64 *end;

	oprof_addr_t spare_at;
	oprof_addr_t context;
	__u64 *interrupted;
	struct oprof_unwind_rule scratch;
};

#endif /* _OPROF_SAMPLE_UNWIND_STEP_H */
