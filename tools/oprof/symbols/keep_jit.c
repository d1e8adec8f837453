// SPDX-License-Identifier: GPL-2.0
/*
 * A JIT map is in its process's own /tmp, which may vanish with a container, and
 * grows for as long as the process runs. So hold it open, and copy it at the end.
 */
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "symbols/cache.h"
#include "symbols/keep.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/file.h"
#include "util/user.h"

#define MAP_SIZE_MAX	(256LL << 20)
#define HELD_MAX	256U
#define CLOCK_SLACK	3	/* seconds */

struct held_map {
	u32 pid;
	int fd;		/* -1 while it has not been found */
};

static struct held_map held[HELD_MAX];
static u32 nr_seen;

/* The oldest makes room; what was copied of it stays. */
static struct held_map *hold(u32 pid)
{
	struct held_map *map;

	for (u32 i = 0; i < min(nr_seen, HELD_MAX); i++)
		if (held[i].pid == pid)
			return &held[i];
	map = &held[nr_seen % HELD_MAX];
	if (nr_seen++ >= HELD_MAX && map->fd >= 0)
		close(map->fd);
	*map = (struct held_map){ .pid = pid, .fd = -1 };
	return map;
}

/* The process decides what is at this path, so follow no link out of its root. */
static int open_map(const char *root_path, u32 pid, struct stat *status)
{
	struct open_how how = {
		.flags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY,
		.resolve = RESOLVE_IN_ROOT,
	};
	int root = open(root_path, O_PATH | O_CLOEXEC), fd;
	char name[32];

	if (root < 0)
		return -1;
	snprintf(name, sizeof(name), "tmp/perf-%u.map", pid);
	fd = (int)syscall(SYS_openat2, root, name, &how, sizeof(how));
	close(root);
	if (fd >= 0 && (fstat(fd, status) || !S_ISREG(status->st_mode))) {
		close(fd);
		return -1;
	}
	return fd;
}

/* When the process started, in seconds since 1970; 0 if it has gone. */
static time_t start_time(u32 pid)
{
	enum { FIELDS_AFTER_NAME = 20 };
	char *path = xasprintf("/proc/%u/stat", pid), *text = read_text_at(AT_FDCWD, path);
	const char *field = text ? strrchr(text, ')') : NULL;
	struct timespec uptime;
	time_t started = 0;

	for (int i = 0; field && i < FIELDS_AFTER_NAME; i++)
		field = strchr(field + 1, ' ');
	if (field && !clock_gettime(CLOCK_BOOTTIME, &uptime))
		started = time(NULL) - uptime.tv_sec + strtoll(field, NULL, 10) / sysconf(_SC_CLK_TCK);
	free(text);
	free(path);
	return started;
}

static void find_map(struct held_map *map, const struct profile_image *image)
{
	time_t started = start_time(image->pid) ?: start_time(getpid());
	char *root = xasprintf("/proc/%u/root", image->pid);
	struct stat status;

	map->fd = open_map(root, image->ns_pid, &status);
	if (map->fd < 0 && image->ns_pid == image->pid)
		map->fd = open_map("/", image->pid, &status);
	free(root);

	/* One from before the process (or, if it has gone, the recorder) is an earlier pid's. */
	if (map->fd >= 0 && status.st_mtime + CLOCK_SLACK < started) {
		close(map->fd);
		map->fd = -1;
	}
}

void keep_jit_map(const struct profile_image *image, const char *directory)
{
	struct cache_copy copy;
	struct held_map *map;
	struct stat status;
	char *path;

	if (image->kind != OPROF_IMAGE_ANON)
		return;
	map = hold(image->pid);
	if (map->fd < 0)
		find_map(map, image);
	if (map->fd < 0 || fstat(map->fd, &status) || !cache_may_share(&status))
		return;
	if (status.st_size > MAP_SIZE_MAX) {
		pr_warn("the JIT map of process %u is over %lld MiB, and is not kept", image->pid,
			MAP_SIZE_MAX >> 20);
		return;
	}

	path = xasprintf(JIT_MAP_FORMAT, directory, image->pid);
	act_as_invoker();
	if (cache_copy_begin(&copy, path, status.st_size) ||
	    cache_copy_end(&copy, !cache_copy_bytes(&copy, map->fd, status.st_size)))
		pr_warn("cannot write %s: %m", path);
	act_as_self();
	free(path);
}
