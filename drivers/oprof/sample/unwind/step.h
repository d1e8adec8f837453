/* SPDX-License-Identifier: GPL-2.0 */
/* The walker's types, for those who keep its cache or count its results. */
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
	__u64 frame;
	struct oprof_unwind_rule rule;
};

/* Frames are the same in every process, so this outlasts any mapping. */
struct oprof_steps {
	struct oprof_step by_hash[1 << OPROF_STEP_BITS];
};

#endif /* _OPROF_SAMPLE_UNWIND_STEP_H */
