/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Images and applications, as OProfile named them.
 *
 * A sample belongs to its own image, unless opcontrol was told to separate by
 * application. After legacy_load(), only such samples still have a command.
 */
#ifndef OPROF_LEGACY_NAMES_H
#define OPROF_LEGACY_NAMES_H

#include "recording/profile.h"

#define NO_APPLICATION UINT32_MAX

/* In raw bytes, to be freed. */
char *legacy_image_path(const struct profile *profile, u32 image);
/* The file that @command is named after, or NO_APPLICATION. */
u32 legacy_application(const struct profile *profile, const char *command);

#endif
