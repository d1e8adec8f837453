/* SPDX-License-Identifier: GPL-2.0 */
/* The jitdump that the agent writes, as /tmp/jit-PID.dump. Any thread may add to it. */
#ifndef OPROF_RUNTIMES_JVM_DUMP_H
#define OPROF_RUNTIMES_JVM_DUMP_H

#include "symbols/jitdump.h"

/* What is known of a method's code. @names has each function's name and file, with their NULs. */
struct description {
	u32 flags;
	struct jitdump_frame *frames;
	u32 nr_frames;
	u32 nr_functions;
	char *names;
	size_t names_size;
};

/* Returns 0, or an errno: EWOULDBLOCK if another copy of the agent is writing it. */
int dump_open(void);
/* @description may be NULL. */
void dump_code(const char *name, const void *code, size_t size, const struct description *description);
void dump_remove(void);

#endif
