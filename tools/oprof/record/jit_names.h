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
	u32 places_seen;
};

/* Look for the map of a new anonymous image, while its process can be found. */
void jit_names_watch(struct jit_names *names, const struct profile_image *image);
/* From now on, saves are to another recording, which has the names of its first @places. */
void jit_names_begin(struct jit_names *names, u32 places);
/* Waits only briefly: errands_finish() makes sure. */
void jit_names_save(struct jit_names *names, const struct profile *profile, int dir, bool is_last);

#endif
