// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "record/output.h"
#include "recording/chunk.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/file.h"
#include "util/user.h"

#define LOCK_TRIES	100
#define LOCK_PAUSE_USEC	10000

enum content {
	CONTENT_ABSENT,
	CONTENT_EMPTY,
	CONTENT_RECORDING,
	CONTENT_OTHER,
};

static bool has_magic(int dir)
{
	int fd = openat(dir, RECORDING_FILE, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	char magic[RECORDING_MAGIC_SIZE];
	ssize_t got;

	if (fd < 0)
		return false;
	got = read(fd, magic, sizeof(magic));
	close(fd);
	return got >= 0 && !memcmp(magic, RECORDING_MAGIC, got);
}

static bool belongs_in_recording(const char *name)
{
	static const char *const names[] = { RECORDING_FILE, RECORDING_NEW_FILE, "files", "jit" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strcmp(name, names[i]))
			return true;
	return false;
}

static enum content classify(const char *path)
{
	enum content content = CONTENT_EMPTY;
	const struct dirent *entry;
	struct stat status;
	DIR *listing;

	if (lstat(path, &status))
		return CONTENT_ABSENT;
	listing = S_ISDIR(status.st_mode) ? opendir(path) : NULL;
	if (!listing)
		return CONTENT_OTHER;

	while (content != CONTENT_OTHER && (entry = readdir(listing)))
		if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
			content = belongs_in_recording(entry->d_name) ? CONTENT_RECORDING :
									CONTENT_OTHER;
	if (content == CONTENT_RECORDING && !has_magic(dirfd(listing)))
		content = CONTENT_OTHER;
	closedir(listing);
	return content;
}

bool output_is_recording(const char *path)
{
	return classify(path) == CONTENT_RECORDING;
}

static bool is_being_written(const char *path)
{
	int dir = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	bool locked = dir >= 0 && flock(dir, LOCK_SH | LOCK_NB) && errno == EWOULDBLOCK;

	if (dir >= 0)
		close(dir);
	return locked;
}

static int refuse_to_share(const char *path)
{
	return pr_err("another recorder is writing %s: choose another place with -o", path);
}

static int check_replaceable(const char *path)
{
	if (is_being_written(path))
		return refuse_to_share(path);
	if (classify(path) == CONTENT_OTHER)
		return pr_err("%s holds something other than a recording, and was left alone: move it, or record elsewhere",
			      path);
	return 0;
}

int output_remove(const char *path)
{
	if (check_replaceable(path))
		return -1;
	return remove_tree_at(AT_FDCWD, path) ? pr_err("cannot remove %s: %m", path) : 0;
}

/* The last part of an absolute path. */
static const char *last_name(const char *path)
{
	return strrchr(path, '/') + 1;
}

char *output_resolve(const char *path)
{
	char *resolved = realpath(path, NULL), *for_parent, *for_name, *parent;

	if (resolved)
		return resolved;

	for_parent = xstrdup(path);
	for_name = xstrdup(path);
	parent = errno == ENOENT && *path ? realpath(dirname(for_parent), NULL) : NULL;
	if (parent)
		resolved = xasprintf("%s/%s", strcmp(parent, "/") ? parent : "", basename(for_name));
	else
		pr_err("cannot record to '%s': %m", path);
	free(parent);
	free(for_name);
	free(for_parent);
	return resolved;
}

static char *series_name(const char *path)
{
	for (u64 ms = clock_ns(CLOCK_REALTIME) / NSEC_PER_MSEC;; ms++) {
		time_t seconds = (time_t)(ms / 1000);
		char stamp[32], *name;
		struct tm utc;

		strftime(stamp, sizeof(stamp), "%Y%m%d-%H%M%S", gmtime_r(&seconds, &utc));
		name = xasprintf("%s.%s.%03llu", path, stamp, ms % 1000);
		if (classify(name) == CONTENT_ABSENT)
			return name;
		free(name);
	}
}

static int cannot_create(const struct output *output)
{
	return output->quiet ? -1 : pr_err("cannot create %s: %m", output->path);
}

static int stage(struct output *output, const char *path)
{
	const char *name = last_name(path);
	char *staging = xasprintf("%.*s.%s.tmp", (int)(name - path), path, name);

	/* A recorder that was killed may have left one. */
	if (is_being_written(staging))
		refuse_to_share(output->path);
	else if (remove_tree_at(AT_FDCWD, staging) || mkdir(staging, 0777))
		cannot_create(output);
	else
		output->staging = staging;

	if (output->staging)
		return 0;
	free(staging);
	return -1;
}

static int open_directory(struct output *output, const char *path)
{
	uid_t uid;
	gid_t gid;

	output->dir = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (output->dir < 0)
		return pr_err("cannot open %s: %m", path);
	flock(output->dir, LOCK_EX | LOCK_NB);
	if (output->staging && sudo_invoker(&uid, &gid) && fchown(output->dir, uid, gid))
		pr_warn("cannot give %s to user %u: %m", output->path, uid);
	return 0;
}

static int check_old(const char *path)
{
	char *old = xasprintf("%s.old", path);
	int err = check_replaceable(old);

	free(old);
	return err;
}

static int open_alone(struct output *output, const char *path, enum output_mode mode)
{
	enum content content;

	*output = (struct output){
		.path = mode == OUTPUT_SERIES ? series_name(path) : xstrdup(path),
		.dir = -1,
		.quiet = output->quiet,
	};
	if (check_replaceable(output->path))
		return -1;

	content = classify(output->path);
	output->was_empty = content == CONTENT_EMPTY;
	if (output->was_empty || (content == CONTENT_RECORDING && mode == OUTPUT_EXTEND))
		return open_directory(output, output->path);
	if ((content == CONTENT_RECORDING && check_old(path)) || stage(output, path))
		return -1;
	return open_directory(output, output->staging);
}

/* Recorders take turns to look at a place and take it. The result is to be closed. */
static int lock_parent(const char *path)
{
	char *name = xstrndup(path, last_name(path) - path);
	int parent = open(name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	/* Anyone can hold that lock, so it is not worth waiting long for. */
	for (int tries = 0; tries < LOCK_TRIES && flock(parent, LOCK_EX | LOCK_NB) &&
	     errno == EWOULDBLOCK; tries++)
		usleep(LOCK_PAUSE_USEC);
	free(name);
	return parent;
}

int output_open(struct output *output, const char *path, enum output_mode mode)
{
	int parent = lock_parent(path), err = open_alone(output, path, mode);

	close(parent);
	return err;
}

static int keep_as_old(const char *path)
{
	char *old = xasprintf("%s.old", path);
	int err = output_remove(old);

	if (!err && rename(path, old))
		err = pr_err("cannot rename %s to %s: %m", path, old);
	free(old);
	return err;
}

int output_commit(struct output *output)
{
	output->was_empty = false;
	if (!output->staging)
		return 0;
	if (is_being_written(output->path))
		return refuse_to_share(output->path);
	if (classify(output->path) == CONTENT_RECORDING && keep_as_old(output->path))
		return -1;
	if (rename(output->staging, output->path))
		return cannot_create(output);
	free(output->staging);
	output->staging = NULL;
	return 0;
}

bool output_was_removed(const struct output *output)
{
	struct stat status;

	return !fstat(output->dir, &status) && !status.st_nlink;
}

void output_close(struct output *output)
{
	if (!output->path)
		return;
	if (output->staging)
		remove_tree_at(AT_FDCWD, output->staging);
	if (output->dir >= 0) {
		if (output->was_empty)
			unlinkat(output->dir, RECORDING_FILE, 0);
		close(output->dir);
	}
	free(output->staging);
	free(output->path);
	*output = (struct output){};
}
