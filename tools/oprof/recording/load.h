/* SPDX-License-Identifier: GPL-2.0 */
/* The formats behind profile_load(). Each adds to @profile, and calls its input @name. */
#ifndef OPROF_RECORDING_LOAD_H
#define OPROF_RECORDING_LOAD_H

#include "recording/profile.h"

int load_directory(struct profile *profile, const char *path);
/* Whether a recorder is writing to the directory @path. */
bool recording_is_live(const char *path);

/* If it is @live, its recorder is still at work, so a ragged end is no fault. */
int load_recording(struct profile *profile, const char *name, const u8 *bytes, size_t size,
		   bool live);
/* A copy of the buffer device. @bytes is aligned to 8. */
int load_stream(struct profile *profile, const char *name, const u8 *bytes, size_t size);
/* @text has a NUL after its @size bytes, and is cut up in the process. */
int load_text(struct profile *profile, const char *name, char *text, size_t size);

#endif
