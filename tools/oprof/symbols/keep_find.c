// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <linux/openat2.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "symbols/jitdump.h"
#include "symbols/keep_find.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/process.h"

#define CLOCK_SLACK	3	/* seconds */

void jit_owner_inspect(struct jit_owner *owner)
{
	char *name = xasprintf(JITDUMP_NAME, owner->ns_pid);

	free(owner->mapped_dump);
	owner->mapped_dump = process_mapped_file(owner->pid, name);
	free(name);
}

u64 jit_owner_age(const struct jit_owner *owner)
{
	u64 started = owner->started != PROCESS_GONE ? owner->started : process_start_time(getpid());
	u64 now = clock_ns(CLOCK_BOOTTIME);

	return started <= now ? now - started : now;
}

/* The process decides what is at this path, so follow no link out of its root. */
static FILE *open_below(const char *root_path, const char *path, const struct jit_owner *owner,
			struct stat *status)
{
	struct open_how how = {
		.flags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY,
		.resolve = RESOLVE_IN_ROOT,
	};
	int root = open(root_path, O_PATH | O_CLOEXEC), fd;
	FILE *file = NULL;

	if (root < 0)
		return NULL;
	fd = (int)syscall(SYS_openat2, root, path, &how, sizeof(how));
	close(root);
	if (fd < 0)
		return NULL;
	/* One from before the process is that of an earlier one with its pid. */
	if (!fstat(fd, status) && S_ISREG(status->st_mode) &&
	    status->st_mtime + CLOCK_SLACK >= time(NULL) - (time_t)(jit_owner_age(owner) / NSEC_PER_SEC))
		file = fdopen(fd, "r");
	if (!file)
		close(fd);
	return file;
}

/* Once it has gone, only a process that shared our pids can be thought to have shared our root. */
static FILE *open_its(const struct jit_owner *owner, const char *path, struct stat *status)
{
	char *root = xasprintf("/proc/%u/root", owner->pid);
	FILE *file = open_below(root, path, owner, status);

	free(root);
	return file || owner->ns_pid != owner->pid ? file : open_below("/", path, owner, status);
}

FILE *jit_file_open(const struct jit_owner *owner, enum jit_kind kind, struct stat *status)
{
	char *path = xasprintf(kind == JIT_MAP ? "/tmp/perf-%u.map" : "/tmp/" JITDUMP_NAME,
			       owner->ns_pid);
	FILE *file = NULL;

	if (kind == JIT_DUMP && owner->mapped_dump)
		file = open_its(owner, owner->mapped_dump, status);
	file = file ?: open_its(owner, path, status);
	/* Node writes its own where it was started, and may have ended before it was seen. */
	if (!file && kind == JIT_DUMP && !owner->mapped_dump && owner->ns_pid == owner->pid)
		file = open_below(".", basename(path), owner, status);
	free(path);
	return file;
}
