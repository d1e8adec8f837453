/* SPDX-License-Identifier: GPL-2.0 */
/* Finding a source file by the name that the debug information has for it. */
#ifndef OPROF_SYMBOLS_SOURCE_FILE_H
#define OPROF_SYMBOLS_SOURCE_FILE_H

#include "recording/profile.h"

#define SOURCE_SIZE_MAX	(64 << 20)

/* Each may be NULL. */
struct source_paths {
	const char *sysroot;
	const char *search;	/* folders, separated by commas, that may hold any tail of a path */
};

/* The path of a regular file that can be read, to be freed; or NULL. */
char *source_file_find(const struct profile *profile, const struct source_paths *paths,
		       const char *name);
/* Where the copy of @name belongs in an archive, to be freed. */
char *source_file_in_archive(const char *recording, const char *name);

#endif
