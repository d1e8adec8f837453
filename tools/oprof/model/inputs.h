/* SPDX-License-Identifier: GPL-2.0 */
/* The paths that a user names as input. */
#ifndef OPROF_MODEL_INPUTS_H
#define OPROF_MODEL_INPUTS_H

#include "recording/profile.h"

/* In an archive that was made from a single file: that file, unchanged. */
#define ARCHIVED_INPUT "original"

/* profile_load() for each, and for such archives too. Warns if two seem to be of one run. */
int inputs_load(struct profile *profile, const char *const *inputs, u32 count);

#endif
