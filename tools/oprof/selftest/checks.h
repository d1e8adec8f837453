/* SPDX-License-Identifier: GPL-2.0 */
/* Each check makes its own runs in the session @fs, which samples only this process. */
#ifndef OPROF_SELFTEST_CHECKS_H
#define OPROF_SELFTEST_CHECKS_H

#include "util/alloc.h"

enum outcome {
	PASSED,
	FAILED,
	SKIPPED,
};

struct verdict {
	enum outcome outcome;
	char *text;	/* the caller frees it */
};

#define VERDICT(outcome, ...) ((struct verdict){ outcome, xasprintf(__VA_ARGS__) })

struct verdict check_interrupt(int fs);
struct verdict check_split(int fs);
struct verdict check_modes(int fs);
struct verdict check_instructions(int fs);
struct verdict check_branches(int fs);
struct verdict check_stack(int fs);
struct verdict check_events(int fs);

#endif
