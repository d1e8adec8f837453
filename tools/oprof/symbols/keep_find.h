/* SPDX-License-Identifier: GPL-2.0 */
/* Finding the files in which a process lists its JIT code. All of this waits for filesystems. */
#ifndef OPROF_SYMBOLS_KEEP_FIND_H
#define OPROF_SYMBOLS_KEEP_FIND_H

#include <stdio.h>
#include <sys/stat.h>

#include "util/base.h"

enum jit_kind { JIT_MAP, JIT_DUMP, NR_JIT_KINDS };

struct jit_owner {
	u32 pid, ns_pid;
	u64 started;		/* as process_start_time() says, when it was last seen */
	char *mapped_dump;	/* the path of the dump that it has mapped, or NULL */
};

/* To be called when @owner is first seen. A dump is mapped before any of its code runs. */
void jit_owner_inspect(struct jit_owner *owner);
/* In nanoseconds. For one that was never seen, the recorder's own age. */
u64 jit_owner_age(const struct jit_owner *owner);
/* NULL if there is none, or it is older than the process. */
FILE *jit_file_open(const struct jit_owner *owner, enum jit_kind kind, struct stat *status);

#endif
