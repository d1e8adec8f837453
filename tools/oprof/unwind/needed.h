/* SPDX-License-Identifier: GPL-2.0 */
/* Finding the files that a program has mapped when it starts, on this machine or another. */
#ifndef OPROF_UNWIND_NEEDED_H
#define OPROF_UNWIND_NEEDED_H

#include <sys/types.h>

#include "util/base.h"

struct needed_file {
	char *path;	/* on this machine, with no links in it */
	int fd;
	dev_t device;
	ino_t inode;
};

/* A zeroed one is empty. */
struct needed_files {
	const char *sysroot;	/* or NULL */
	struct needed_file *files;
	size_t count;
	char **missing;		/* the names of libraries that were not found */
	size_t nr_missing;
};

/* Adds @path, its loader and its libraries, each once. Leaves the cause in errno. */
int needed_add(struct needed_files *needed, const char *path);
void needed_free(struct needed_files *needed);

#endif
