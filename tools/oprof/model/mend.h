/* SPDX-License-Identifier: GPL-2.0 */
/* What to change for a better profile, in the terms in which this one was asked for. */
#ifndef OPROF_MODEL_MEND_H
#define OPROF_MODEL_MEND_H

#include "recording/profile.h"

enum mend {
	MEND_NONE,
	MEND_RAISE_COUNT,
	MEND_LOWER_FREQUENCY,
	MEND_RAISE_RATE,
	MEND_USE_TIMER,
	MEND_CPU_BUFFER,
	MEND_BUFFER,
	MEND_NARROW,
	MEND_STACKS,
	MEND_DEPTH,
	MEND_DWARF,
	MEND_TABLES,
	MEND_THREADS,
	MEND_CPUS,
	MEND_CGROUPS,
};

/* In flags of oprof record or of opcontrol, or in files of oprofilefs. */
const char *mend_text(const struct profile *profile, enum mend mend);

#endif
