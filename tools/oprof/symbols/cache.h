/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Copies of sampled files, named by their identity. The user's cache and a
 * recording's archive are laid out alike. This needs only libc.
 */
#ifndef OPROF_SYMBOLS_CACHE_H
#define OPROF_SYMBOLS_CACHE_H

#include <sys/stat.h>

#include "recording/profile.h"

/* Below a recording's directory. */
#define ARCHIVE_DIRECTORY	"files"
#define JIT_DIRECTORY		"jit"
#define JIT_MAP_FORMAT		"%s/" JIT_DIRECTORY "/perf-%u.map"
#define JIT_DUMP_FORMAT		"%s/" JIT_DIRECTORY "/jit-%u.dump"

/* The user's cache, which may not exist yet; NULL if there is to be none. To be freed. */
char *cache_directory(void);

/* Like ".build-id/72/a4b1...", to be freed. */
char *cache_build_id_name(const u8 *build_id, size_t size);

/* Where an image belongs in a cache, to be freed; NULL if it has no identity. */
char *cache_entry_name(const struct profile_image *image);

/* Under sudo, whether the invoking user may have a copy of this file. */
bool cache_may_share(const struct stat *status);

/* What an entry of @size bytes counts for: a small one still takes a block. */
u64 cache_room_for(u64 size);
/* Removes the entries that were used longest ago, until @limit bytes are left. */
void cache_trim(const char *cache, u64 limit);

/* Makes the directories that lead to @path. */
int make_parents(char *path, mode_t mode);

/* A file that appears at @path only once it is whole. Failures leave their cause in errno. */
struct cache_copy {
	char *path;
	char *temporary;
	int fd;
};

/* Makes the directories, and refuses to take more than half of the free space. */
int cache_copy_begin(struct cache_copy *copy, const char *path, u64 size);
int cache_copy_bytes(struct cache_copy *copy, int source, off_t size);
/* Copies the time too, and fails if @source has changed since @status was taken. */
int cache_copy_file(struct cache_copy *copy, int source, const struct stat *status);
int cache_copy_end(struct cache_copy *copy, bool is_whole);

#endif
