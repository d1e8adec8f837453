/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Gives a recording the names of its JIT samples each time that it is saved. One
 * errand at a time serves each process.
 */
#ifndef OPROF_RECORD_JIT_NAMES_H
#define OPROF_RECORD_JIT_NAMES_H

#include "recording/profile.h"

/* A zeroed one is empty. */
struct jit_names {
	struct jit_process *processes;
	u32 recording;
	u64 since;	/* the last save had the samples up to then */
	u64 *counts;	/* by place, at that save */
	u32 nr_counts;
};

/* Look for the map of a new anonymous image, while its process can be found. */
void jit_names_watch(struct jit_names *names, const struct profile_image *image);
/*
 * From now on, saves are to another recording. It has the names for @named, which may be
 * NULL, and lacks those of samples from @since on. Times are of CLOCK_MONOTONIC.
 */
void jit_names_begin(struct jit_names *names, const struct profile *named, u64 since);
/* @profile has all samples up to @updated. Waits only briefly: errands_finish() makes sure. */
void jit_names_save(struct jit_names *names, const struct profile *profile, u64 updated, int dir,
		    bool is_last);
void jit_names_end(struct jit_names *names);

#endif
