/* SPDX-License-Identifier: GPL-2.0 */
/* The paths that a user names as input. */
#ifndef OPROF_MODEL_INPUTS_H
#define OPROF_MODEL_INPUTS_H

#include "model/time_range.h"

/* In an archive that was made from a single file: that file, unchanged. */
#define ARCHIVED_INPUT "original"

/*
 * profile_load() for each, and for such archives and for series too. Of a series, only what
 * @range needs is loaded. Warns if two seem to be of one run.
 */
int inputs_load(struct profile *profile, const char *const *inputs, u32 count,
		struct time_range *range);

#endif
