// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <pthread.h>
#include <string.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtimes/litter.h"
#include "symbols/jitdump.h"
#include "util/alloc.h"
#include "util/process.h"
#include "util/user.h"

/* The format of a pattern for fnmatch(), which takes the pid. */
static const struct {
	enum runtime runtime;
	bool in_own_folder;	/* where it was started, and not /tmp */
	const char *format;
} kinds[] = {
	{ RUNTIME_JVM, false, JITDUMP_NAME },
	{ RUNTIME_NODE, false, "perf-%u.map" },
	{ RUNTIME_NODE, true, JITDUMP_NAME },
	{ RUNTIME_NODE, true, "isolate-0x*-%u-v8.log" },
	{ RUNTIME_DOTNET, false, "perf-%u.map" },
	{ RUNTIME_DOTNET, false, "perfinfo-%u.map" },
	{ RUNTIME_DOTNET, false, JITDUMP_NAME },
};

struct litterer {
	u32 pid;
	enum runtime runtime;
	uid_t owner;
	char *folder;		/* or NULL */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct litterer *litterers;
static size_t nr_litterers;

static char *own_folder(u32 pid)
{
	char *name = xasprintf(JITDUMP_NAME, pid), *path = process_mapped_file(pid, name);

	free(name);
	if (path) {
		strrchr(path, '/')[1] = '\0';
		return path;
	}
	name = xasprintf("/proc/%u/cwd", pid);
	path = realpath(name, NULL);
	free(name);
	return path;
}

void litter_expect(u32 pid, enum runtime runtime)
{
	struct litterer litterer = { pid, runtime, process_status(pid, "Uid", 10), own_folder(pid) };

	/* In a namespace of its own, its files have a number that is another's here. */
	if ((process_status(pid, "NSpid", 10) ?: pid) != pid) {
		free(litterer.folder);
		return;
	}
	pthread_mutex_lock(&lock);
	*array_push(litterers, nr_litterers) = litterer;
	pthread_mutex_unlock(&lock);
}

static void remove_matches(const char *folder, const char *pattern, uid_t owner, time_t since)
{
	DIR *listing = folder ? opendir(folder) : NULL;
	const struct dirent *entry;
	struct stat status;

	if (!listing)
		return;
	while ((entry = readdir(listing)))
		if (!fnmatch(pattern, entry->d_name, 0) &&
		    !fstatat(dirfd(listing), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) &&
		    S_ISREG(status.st_mode) && status.st_uid == owner && status.st_mtime >= since)
			unlinkat(dirfd(listing), entry->d_name, 0);
	closedir(listing);
}

static void clear_up_after(const struct litterer *litterer, time_t since)
{
	setfsuid(litterer->owner);
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		char *pattern = xasprintf(kinds[i].format, litterer->pid);

		if (kinds[i].runtime == litterer->runtime)
			remove_matches(kinds[i].in_own_folder ? litterer->folder : "/tmp", pattern,
				       litterer->owner, since);
		free(pattern);
	}
	act_as_self();
}

void litter_remove(time_t since)
{
	pthread_mutex_lock(&lock);
	for (size_t i = 0; i < nr_litterers; i++) {
		if (process_start_time(litterers[i].pid) == PROCESS_GONE)
			clear_up_after(&litterers[i], since);
		free(litterers[i].folder);
	}
	free(litterers);
	litterers = NULL;
	nr_litterers = 0;
	pthread_mutex_unlock(&lock);
}
