/* SPDX-License-Identifier: GPL-2.0 */
/* Functions as instructions, each with its samples. */
#ifndef OPROF_ANNOTATE_DISASSEMBLE_H
#define OPROF_ANNOTATE_DISASSEMBLE_H

#include "annotate/objdump.h"
#include "annotate/tally.h"

struct instruction {
	u64 address;		/* in the binary */
	u64 label;		/* what objdump calls that, which differs in a module */
	char *text;
	struct count *counts;	/* NULL without samples */
};

/*
 * Fills in the instructions of located subjects. Neighbours share one run of
 * objdump. On failure, which is reported, some are left without any.
 */
int disassemble(const struct tally *tally, struct subject *const *subjects, u32 count,
		const struct objdump_options *options);

void instructions_free(struct subject *subject);

#endif
