// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "model/inputs.h"
#include "recording/chunk.h"
#include "symbols/archive_folder.h"
#include "symbols/cache.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/file.h"
#include "util/user.h"

#define INPUT_SIZE_MAX (1 << 30)

/* Not every filesystem has owners and modes, so this is no failure where it cannot be done. */
static void share_like(int parent, const char *name, const struct stat *samples)
{
	int fd = openat(parent, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	mode_t mode = samples->st_mode & 0666;
	const struct dirent *entry;
	struct stat status;
	DIR *listing;

	if (fd < 0)
		return;
	if (!fstat(fd, &status) &&
	    (S_ISDIR(status.st_mode) || (S_ISREG(status.st_mode) && status.st_nlink == 1))) {
		if (fchown(fd, samples->st_uid, samples->st_gid) && status.st_gid != samples->st_gid)
			mode &= ~0060;
		fchmod(fd, S_ISDIR(status.st_mode) ? 0700 | mode | (mode & 0444) >> 2 : mode);
	}
	listing = fdopendir(fd);
	if (!listing) {
		close(fd);
		return;
	}
	while ((entry = readdir(listing)))
		if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
			share_like(fd, entry->d_name, samples);
	closedir(listing);
}

void archive_folder_share(const char *recording)
{
	struct stat samples;
	int dir;

	act_as_invoker();
	dir = open(recording, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (dir >= 0) {
		if (!fstatat(dir, RECORDING_FILE, &samples, 0) ||
		    !fstatat(dir, ARCHIVED_INPUT, &samples, 0)) {
			share_like(dir, ARCHIVE_DIRECTORY, &samples);
			share_like(dir, "jit", &samples);
		}
		close(dir);
	}
	act_as_self();
}

static int write_new_folder(const char *folder, const char *bytes, size_t size, mode_t mode)
{
	int fd, error = 0;
	char *copy;

	if (mkdir(folder, 0777))
		return pr_err("cannot create %s: %m%s", folder,
			      errno == EEXIST ? "; name another with -o, or archive that to add to it" : "");
	copy = xasprintf("%s/" ARCHIVED_INPUT, folder);
	fd = open(copy, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
	if (fd < 0 || write_all(fd, bytes, size))
		error = -1;
	if ((fd >= 0 && close(fd)) || error) {
		error = pr_err("cannot write %s: %m", copy);
		remove_tree_at(AT_FDCWD, folder);
	}
	free(copy);
	return error;
}

/* It is read just once, as it may be a pipe or the driver's own file. */
int archive_folder_create(const char *folder, const char *input)
{
	int fd = strcmp(input, "-") != 0 ? open(input, O_RDONLY | O_CLOEXEC) : dup(STDIN_FILENO);
	char *bytes = NULL;
	struct stat status;
	size_t size;
	int error;

	if (fd >= 0 && !fstat(fd, &status))
		bytes = read_fd(fd, INPUT_SIZE_MAX, &size);
	if (bytes) {
		act_as_invoker();
		error = write_new_folder(folder, bytes, size,
					 S_ISREG(status.st_mode) ? status.st_mode & 0666 : 0666);
		act_as_self();
	} else {
		error = pr_err("cannot read %s: %m", input);
	}
	if (fd >= 0)
		close(fd);
	free(bytes);
	return error;
}
