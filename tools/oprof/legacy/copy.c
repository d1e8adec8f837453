// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "legacy/copy.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/user.h"

static int copy_file(int source, const char *to, mode_t mode)
{
	ssize_t done;
	int copy;

	act_as_invoker();
	copy = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode & 0666);
	act_as_self();
	if (copy < 0)
		return -1;
	do
		done = sendfile(copy, source, NULL, INT_MAX);
	while (done > 0);
	return close(copy) || done ? -1 : 0;
}

static int copy_entry(int parent, const char *name, const char *to);

/* Closes @source. */
static int copy_directory(int source, const char *to)
{
	const struct dirent *entry;
	DIR *listing = fdopendir(source);
	int err;

	if (!listing) {
		close(source);
		return -1;
	}
	act_as_invoker();
	err = make_directories(to);
	act_as_self();
	while (!err && (entry = readdir(listing))) {
		char *path = xasprintf("%s/%s", to, entry->d_name);

		if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
			err = copy_entry(source, entry->d_name, path);
		free(path);
	}
	closedir(listing);
	return err;
}

static int copy_entry(int parent, const char *name, const char *to)
{
	int source = openat(parent, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC), err;
	struct stat status;

	if (source < 0)
		return -1;
	err = fstat(source, &status);
	if (!err && S_ISDIR(status.st_mode))
		return copy_directory(source, to);
	if (!err && S_ISREG(status.st_mode))
		err = copy_file(source, to, status.st_mode);
	close(source);
	return err;
}

int copy_tree(const char *from, const char *to)
{
	return copy_entry(AT_FDCWD, from, to);
}
