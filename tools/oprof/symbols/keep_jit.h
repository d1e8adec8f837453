/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Follows one process's JIT map, and appends to a recording the lines that name
 * its samples. The map is in the process's own /tmp, which may vanish with a
 * container, so it is held open. All of this waits for filesystems.
 */
#ifndef OPROF_SYMBOLS_KEEP_JIT_H
#define OPROF_SYMBOLS_KEEP_JIT_H

#include "util/base.h"

struct jit_keeper;

struct jit_request {
	int dir;		/* the recording; -1 only to look for the map */
	u32 recording;		/* tells one from the next */
	u64 *addresses;		/* those that this recording has not asked for before */
	size_t nr_addresses;
	bool is_last;		/* for this recording */
};

/* Only this does not wait. */
struct jit_keeper *jit_keeper_new(u32 pid, u32 ns_pid);
/* Returns false once the process has been gone for long enough to have no more samples. */
bool jit_keeper_serve(struct jit_keeper *keeper, const struct jit_request *request);
/* Nor does this wait, after jit_keeper_serve() has returned false. */
void jit_keeper_free(struct jit_keeper *keeper);

#endif
