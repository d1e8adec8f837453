// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "symbols/cache.h"
#include "symbols/source_file.h"
#include "util/alloc.h"

/* Frees @path unless it will do. */
static char *if_readable(char *path)
{
	struct stat status;

	if (!stat(path, &status) && S_ISREG(status.st_mode) &&
	    !faccessat(AT_FDCWD, path, R_OK, AT_EACCESS))
		return path;
	free(path);
	return NULL;
}

/* The longest tail of the path that is found wins. */
static char *search_folders(const char *name, const char *folders)
{
	char *path = NULL;

	for (const char *tail = name; !path && tail && *tail; tail = strchr(tail + 1, '/')) {
		for (const char *next = folders; !path && *next; next += *next == ',') {
			int length = (int)strcspn(next, ",");

			path = if_readable(xasprintf("%.*s/%s", length, next, tail + (*tail == '/')));
			next += length;
		}
	}
	return path;
}

/* Not by its whole path, where ".." could lead out of the archive. */
char *source_file_in_archive(const char *recording, const char *name)
{
	return xasprintf("%s/" ARCHIVE_DIRECTORY "/sources/%08lx/%s", recording,
			 crc32(0, (const Bytef *)name, strlen(name)), basename(name));
}

char *source_file_find(const struct profile *profile, const struct source_paths *paths,
		       const char *name)
{
	char *path = paths->search ? search_folders(name, paths->search) : NULL;

	for (u32 i = 0; !path && i < profile->nr_directories; i++)
		path = if_readable(source_file_in_archive(profile->directories[i], name));
	if (!path && paths->sysroot)
		path = if_readable(xasprintf("%s/%s", paths->sysroot, name));
	return path ?: if_readable(xstrdup(name));
}
