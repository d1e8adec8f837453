/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Copies of sampled files, named by their identity. The user's cache and a
 * recording's archive are laid out alike. This needs only libc.
 */
#ifndef OPROF_SYMBOLS_CACHE_H
#define OPROF_SYMBOLS_CACHE_H

#include "recording/profile.h"

/* Below a recording's directory. */
#define ARCHIVE_DIRECTORY	"files"
#define JIT_MAP_FORMAT		"%s/jit/perf-%u.map"

/* The user's cache, which may not exist yet; NULL if there is to be none. To be freed. */
char *cache_directory(void);

/* Like ".build-id/72/a4b1...", to be freed. */
char *cache_build_id_name(const u8 *build_id, size_t size);

/* Where an image belongs in a cache, to be freed; NULL if it has no identity. */
char *cache_entry_name(const struct profile_image *image);

#endif
