/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Follows one process's JIT map and jitdump, and appends to a recording the parts
 * that name its samples. The files may vanish with a container, so they are held
 * open. All of this waits for filesystems.
 */
#ifndef OPROF_SYMBOLS_KEEP_JIT_H
#define OPROF_SYMBOLS_KEEP_JIT_H

#include "symbols/keep_dump.h"

struct jit_keeper;

struct jit_request {
	int dir;		/* the recording; -1 only to look for the files */
	u32 recording;		/* tells one from the next */
	u64 *addresses;		/* those that have been sampled since the last request */
	size_t nr_addresses;
	struct period period;	/* in which that was */
	bool is_last;		/* for this recording */
};

/* Only this does not wait. */
struct jit_keeper *jit_keeper_new(u32 pid, u32 ns_pid);
/* Returns false once the process has been gone for long enough to have no more samples. */
bool jit_keeper_serve(struct jit_keeper *keeper, const struct jit_request *request);
/* Nor does this wait, after jit_keeper_serve() has returned false. */
void jit_keeper_free(struct jit_keeper *keeper);

#endif
