// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <pwd.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

#include "symbols/cache.h"
#include "util/alloc.h"
#include "util/errand.h"
#include "util/escape.h"
#include "util/user.h"

#define COPY_STEP	(256 << 10)
#define BLOCK_SIZE_USUAL 4096
/* In seconds, by which a file server's clock may be ahead. */
#define CLOCK_SLACK	60

/* Under sudo, the home of the user who will read the recording. */
static const char *home_directory(void)
{
	const struct passwd *user;
	FILE *passwd;
	uid_t uid;
	gid_t gid;

	if (!sudo_invoker(&uid, &gid))
		return getenv("HOME");

	/* getpwuid() would tie the static recorder to the C library that it was built with. */
	passwd = fopen("/etc/passwd", "re");
	if (!passwd)
		return NULL;
	do
		user = fgetpwent(passwd);
	while (user && user->pw_uid != uid);
	fclose(passwd);
	return user ? user->pw_dir : NULL;
}

char *cache_directory(void)
{
	const char *chosen = getenv("OPROF_CACHE"), *home;

	if (chosen)
		return *chosen ? xstrdup(chosen) : NULL;
	home = home_directory();
	return home ? xasprintf("%s/.cache/oprof/images", home) : NULL;
}

char *cache_build_id_name(const u8 *build_id, size_t size)
{
	char *hex = format_hex(xmalloc(2 * size + 1), build_id, size);
	char *name = xasprintf(".build-id/%.2s/%s", hex, hex + 2);

	free(hex);
	return name;
}

char *cache_entry_name(const struct profile_image *image)
{
	if (image->build_id_size)
		return cache_build_id_name(image->build_id, image->build_id_size);
	if (image->kind != OPROF_IMAGE_FILE)
		return NULL;
	return xasprintf(".size-time/%llu-%lld.%09u-%08x", image->file_size, image->mtime_sec,
			 image->mtime_nsec, hash_string(image->name));
}

bool cache_may_share(const struct stat *status)
{
	uid_t uid;
	gid_t gid;

	return !sudo_invoker(&uid, &gid) || status->st_uid == uid || (status->st_mode & 0004) ||
	       (status->st_gid == gid && (status->st_mode & 0040));
}

struct entry {
	char *path;
	s64 used;
	u64 size;
};

struct listing {
	struct entry *entries;
	size_t count;
	u64 size;
};

/* A use that seems to be still to come was before the clock went back. */
static s64 last_use(const struct stat *status)
{
	if (status->st_atime > time(NULL) + CLOCK_SLACK)
		return -1;
	return status->st_atime * (s64)NSEC_PER_SEC + status->st_atim.tv_nsec;
}

u64 cache_room_for(u64 size)
{
	return (size + BLOCK_SIZE_USUAL - 1) / BLOCK_SIZE_USUAL * BLOCK_SIZE_USUAL;
}

/* Frees @path. */
static void list_entries(struct listing *listing, char *path)
{
	DIR *directory = opendir(path);
	const struct dirent *file;
	struct stat status;

	while (directory && (file = readdir(directory))) {
		if (fstatat(dirfd(directory), file->d_name, &status, AT_SYMLINK_NOFOLLOW) ||
		    !S_ISREG(status.st_mode))
			continue;
		*array_push(listing->entries, listing->count) = (struct entry){
			xasprintf("%s/%s", path, file->d_name), last_use(&status),
			cache_room_for(status.st_size)
		};
		listing->size += cache_room_for(status.st_size);
	}
	if (directory)
		closedir(directory);
	errand_progress();
	free(path);
}

static int least_recent_first(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return (a->used > b->used) - (a->used < b->used);
}

void cache_trim(const char *cache, u64 limit)
{
	struct listing listing = {};

	list_entries(&listing, xasprintf("%s/.size-time", cache));
	for (unsigned int byte = 0; byte <= UINT8_MAX; byte++)
		list_entries(&listing, xasprintf("%s/.build-id/%02x", cache, byte));
	if (!listing.count)
		return;

	qsort(listing.entries, listing.count, sizeof(*listing.entries), least_recent_first);
	for (size_t i = 0; i < listing.count; i++) {
		/* Another may be trimming it too. */
		if (listing.size > limit && (!unlink(listing.entries[i].path) || errno == ENOENT))
			listing.size -= listing.entries[i].size;
		free(listing.entries[i].path);
	}
	free(listing.entries);
}

int make_parents(char *path, mode_t mode)
{
	for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
		int error;

		*slash = '\0';
		error = mkdir(path, mode) && errno != EEXIST;
		*slash = '/';
		if (error)
			return -1;
	}
	return 0;
}

int cache_copy_begin(struct cache_copy *copy, const char *path, u64 size)
{
	struct statvfs space;

	copy->path = xstrdup(path);
	copy->temporary = xasprintf("%s.XXXXXX", path);
	copy->fd = make_parents(copy->path, 0700) ? -1 : mkostemp(copy->temporary, O_CLOEXEC);
	if (copy->fd < 0)
		return cache_copy_end(copy, false);
	/* ramfs has no size, and so no free space to speak of. */
	if (!fstatvfs(copy->fd, &space) && space.f_blocks &&
	    size > (u64)space.f_bavail * space.f_frsize / 2) {
		errno = ENOSPC;
		return cache_copy_end(copy, false);
	}
	return 0;
}

int cache_copy_bytes(struct cache_copy *copy, int source, off_t size)
{
	off_t offset = 0;

	if (!ioctl(copy->fd, FICLONE, source))
		return 0;
	while (offset < size) {
		size_t step = min_t(off_t, size - offset, COPY_STEP);
		ssize_t sent = TEMP_FAILURE_RETRY(sendfile(copy->fd, source, &offset, step));

		errand_progress();
		if (!sent)
			errno = ESTALE;
		if (sent <= 0)
			return -1;
	}
	return 0;
}

int cache_copy_file(struct cache_copy *copy, int source, const struct stat *status)
{
	const struct timespec times[] = { { .tv_nsec = UTIME_NOW }, status->st_mtim };
	struct stat after;

	if (cache_copy_bytes(copy, source, status->st_size) || fstat(source, &after))
		return -1;
	if (after.st_size != status->st_size || after.st_mtim.tv_sec != status->st_mtim.tv_sec ||
	    after.st_mtim.tv_nsec != status->st_mtim.tv_nsec) {
		errno = ESTALE;
		return -1;
	}
	return futimens(copy->fd, times);
}

int cache_copy_end(struct cache_copy *copy, bool is_whole)
{
	int error = is_whole ? 0 : errno;

	if (copy->fd >= 0) {
		if (close(copy->fd) || (is_whole && rename(copy->temporary, copy->path)))
			error = errno;
		if (error)
			unlink(copy->temporary);
	}
	free(copy->temporary);
	free(copy->path);
	errno = error;
	return error ? -1 : 0;
}
