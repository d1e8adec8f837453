/* SPDX-License-Identifier: GPL-2.0 */
/* A stack as the views show it: in functions, and if asked for, with inlined calls. */
#ifndef OPROF_MODEL_FRAMES_H
#define OPROF_MODEL_FRAMES_H

#include "symbols/own_code.h"
#include "symbols/symbolizer.h"

/* In a function's position: it is known only from the places where it was inlined. */
#define FUNCTION_INLINED 0x80000000U

struct model;

struct frame {
	u32 place;
	u32 function;
	u32 level;	/* which of symbolizer_source()'s frames it is */
};

struct frame_run {
	u32 first;
	u32 count;	/* 0 until the place has been looked at */
};

struct frame_cache {
	bool inlines;		/* to be set before the first model_unfold() */
	struct own_code own;	/* likewise */

	/* private */
	struct frame_run *runs;	/* by place */
	struct frame *frames, *scratch;
	struct function *inlined;
	u32 nr_runs, nr_frames, nr_inlined, scratch_size;
	struct hash_index inlined_index;
};

/*
 * Points @frames at those of @stack's innermost @depth places, innermost first, and
 * returns how many there are. They last until the next call.
 */
u32 model_unfold(struct model *model, const struct profile_stack *stack, u32 depth,
		 const struct frame **frames);

/* The line that @frame counts on. Its file is NULL if there is none. */
struct source_frame frame_source(struct model *model, const struct frame *frame);

void frame_cache_free(struct frame_cache *cache);

#endif
