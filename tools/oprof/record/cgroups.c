// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <fcntl.h>
#include <mntent.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "record/cgroups.h"
#include "util/alloc.h"

#define ROOT_ID		1
#define DEPTH_MAX	64

static const struct cgroup_name *look_up(const struct cgroup_names *names, u32 id)
{
	hash_for_each_match(&names->index, hash_mix(0, id), i)
		if (names->known[i].id == id)
			return &names->known[i];
	return NULL;
}

static void add(struct cgroup_names *names, u32 id, const char *path)
{
	if (look_up(names, id))
		return;
	hash_add(&names->index, hash_mix(0, id), names->count);
	*array_push(names->known, names->count) =
		(struct cgroup_name){ id, path ? xstrdup(path) : NULL };
}

/* Takes over @fd, which is of the directory at @path. */
/* NOLINTNEXTLINE(misc-no-recursion): no deeper than DEPTH_MAX */
static void add_below(struct cgroup_names *names, int fd, const char *path, unsigned int depth)
{
	DIR *directory = fd < 0 ? NULL : fdopendir(fd);
	struct dirent *entry;

	while (directory && depth < DEPTH_MAX && (entry = readdir(directory))) {
		char *below;

		if (entry->d_type != DT_DIR || !strcmp(entry->d_name, ".") ||
		    !strcmp(entry->d_name, ".."))
			continue;
		below = xasprintf("%s/%s", path, entry->d_name);
		add(names, entry->d_ino, below);
		add_below(names, openat(fd, entry->d_name, O_RDONLY | O_DIRECTORY | O_CLOEXEC), below,
			  depth + 1);
		free(below);
	}
	if (directory)
		closedir(directory);
}

static int open_hierarchy(void)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	struct mntent *entry;
	int fd = -1;

	while (mounts && fd < 0 && (entry = getmntent(mounts)))
		if (!strcmp(entry->mnt_type, "cgroup2"))
			fd = open(entry->mnt_dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (mounts)
		endmntent(mounts);
	return fd;
}

void cgroups_scan(struct cgroup_names *names)
{
	int fd = open_hierarchy();
	struct stat top;

	/* In a container, the top of what is mounted is not the machine's root. */
	add(names, fd >= 0 && !fstat(fd, &top) ? top.st_ino : ROOT_ID, "/");
	add_below(names, fd, "", 0);
}

const char *cgroups_find(struct cgroup_names *names, u32 id)
{
	if (!look_up(names, id)) {
		cgroups_scan(names);
		add(names, id, NULL);
	}
	return look_up(names, id)->path;
}

void cgroups_forget(struct cgroup_names *names)
{
	for (u32 i = 0; i < names->count; i++)
		free(names->known[i].path);
	free(names->known);
	hash_free(&names->index);
	*names = (struct cgroup_names){};
}
