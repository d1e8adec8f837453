// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/alloc.h"
#include "util/file.h"

#define TEXT_MAX (1 << 20)

char *read_fd(int fd, size_t limit, size_t *size)
{
	size_t used = 0, room = 1024;
	char *bytes = xmalloc(room + 1);

	for (;;) {
		ssize_t got = TEMP_FAILURE_RETRY(read(fd, bytes + used, room - used));

		if (!got)
			break;
		if (got < 0 || used + got > limit) {
			free(bytes);
			if (got > 0)
				errno = EFBIG;
			return NULL;
		}
		used += got;
		if (used == room) {
			room = min(2 * room, limit + 1);
			bytes = xreallocarray(bytes, room + 1, 1);
		}
	}
	bytes[used] = '\0';
	if (size)
		*size = used;
	return bytes;
}

char *read_text_at(int dir, const char *name)
{
	int fd = openat(dir, name, O_RDONLY | O_CLOEXEC);
	size_t size;
	char *text;

	if (fd < 0)
		return NULL;
	text = read_fd(fd, TEXT_MAX, &size);
	close(fd);
	if (text && size && text[size - 1] == '\n')
		text[size - 1] = '\0';
	return text;
}

int write_all(int fd, const void *bytes, size_t size)
{
	const char *next = bytes;

	while (size) {
		ssize_t done = TEMP_FAILURE_RETRY(write(fd, next, size));

		if (done < 0)
			return -1;
		next += done;
		size -= done;
	}
	return 0;
}

int make_directories(const char *path)
{
	char *partial = xasprintf("%s/", path);
	int err = 0;

	for (char *slash = partial; !err && (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		if (mkdir(partial, 0777) && errno != EEXIST)
			err = -1;
		*slash = '/';
	}
	free(partial);
	return err;
}

int remove_tree_at(int dir, const char *name)
{
	const struct dirent *entry;
	DIR *listing;
	int fd, err = 0;

	if (!unlinkat(dir, name, 0) || errno == ENOENT)
		return 0;
	fd = openat(dir, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (fd < 0)
		return -1;
	listing = fdopendir(fd);
	if (!listing) {
		close(fd);
		return -1;
	}
	while (!err && (entry = readdir(listing)))
		if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
			err = remove_tree_at(fd, entry->d_name);
	closedir(listing);
	return err ?: unlinkat(dir, name, AT_REMOVEDIR);
}

char *find_program(const char *name)
{
	const char *folders = strchr(name, '/') ? "" : getenv("PATH") ?: "/bin:/usr/bin";

	for (const char *folder = folders, *end; *folder; folder = end + !!*end) {
		char *path;

		end = strchrnul(folder, ':');
		path = xasprintf("%.*s/%s", (int)(end - folder), folder, name);
		if (!access(path, X_OK))
			return path;
		free(path);
	}
	return xstrdup(name);
}
