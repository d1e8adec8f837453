/* SPDX-License-Identifier: GPL-2.0 */
/* Running the objdump that suits a binary. */
#ifndef OPROF_ANNOTATE_OBJDUMP_H
#define OPROF_ANNOTATE_OBJDUMP_H

#include <stdio.h>
#include <sys/types.h>

#include "symbols/binary.h"
#include "symbols/jit_code.h"

/* Either may be NULL. */
struct objdump_options {
	const char *program;
	const char *arguments;	/* separated by blanks */
};

struct objdump {
	FILE *output;
	const char *program;
	pid_t pid;
};

/*
 * Disassembles from @start up to @end. In a kernel module, these count from the
 * start of @section; otherwise @section is NULL. These functions report failure.
 */
int objdump_start(struct objdump *objdump, const struct objdump_options *options,
		  const struct binary *binary, const char *section, u64 start, u64 end);
int objdump_start_jit(struct objdump *objdump, const struct objdump_options *options,
		      const struct jit_code *code);
int objdump_finish(struct objdump *objdump);

#endif
