/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the recorder keeps so that its samples can be named later, when the files
 * may be gone. This needs only libc. Nothing here fails a recording: at worst a
 * report says that no copy was kept. Call it outside act_as_invoker().
 */
#ifndef OPROF_SYMBOLS_KEEP_H
#define OPROF_SYMBOLS_KEEP_H

#include "recording/profile.h"

/* Fills in the build ID of the kernel, a module or the vDSO. */
void keep_identity(struct profile_image *image);

/* In place of the user's, and of @limit bytes. It comes before any of the rest. */
void keep_use_cache(const char *directory, u64 limit);
bool keep_has_cache(void);
/* Once that has said yes. */
const char *keep_cache_directory(void);
/* The bytes that were added to it since the last call. */
u64 keep_take_growth(void);

/* The rest wait for filesystems. Any threads may call them at once. */

/* The file at its path, if that has the size and time that were sampled; or -1. */
int keep_open_by_name(const struct profile_image *image);
/* Copies the vDSO, or the file @fd, to the cache. */
void keep_copy(const struct profile_image *image, int fd);
/* An entry was added. Unlike the others, this is called inside act_as_invoker(). */
void keep_note_growth(u64 size);
/*
 * Brings the cache down to under its limit, if it has grown. The copies of @in_use go
 * last, and those that have gone are made again.
 */
void keep_tidy(const struct profile_image *in_use, u32 count);

#endif
