// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "symbols/cache.h"
#include "symbols/keep_jit.h"
#include "symbols/keep_lines.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/file.h"
#include "util/user.h"

#define CLOCK_SLACK	3	/* seconds */
#define GONE		(~0ULL)
/* A process's last samples come with the request after the one that finds it gone. */
#define REQUESTS_AFTER_EXIT 2

struct jit_keeper {
	u32 pid, ns_pid;
	u64 started;		/* in clock ticks since boot, or GONE */
	u32 requests_since_exit;
	u32 recording;
	FILE *map;		/* or NULL */
	struct stat identity;	/* of the map that was indexed */
	struct line_picker picker;
	bool is_too_large;
	bool is_behind;		/* the last lines could not be written */
};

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

static u64 start_ticks(u32 pid)
{
	enum { FIELDS_AFTER_NAME = 20 };
	char *path = xasprintf("/proc/%u/stat", pid), *text = read_text_at(AT_FDCWD, path);
	const char *field = text ? strrchr(text, ')') : NULL;
	u64 ticks;

	for (int i = 0; field && i < FIELDS_AFTER_NAME; i++)
		field = strchr(field + 1, ' ');
	ticks = field ? strtoull(field, NULL, 10) : GONE;
	free(text);
	free(path);
	return ticks;
}

/* One from before the process (or, if it was never seen, the recorder) is an earlier pid's. */
static bool is_stale(const struct jit_keeper *keeper, const struct stat *status)
{
	u64 ticks = keeper->started != GONE ? keeper->started : start_ticks(getpid());
	struct timespec uptime;

	if (ticks == GONE || clock_gettime(CLOCK_BOOTTIME, &uptime))
		return false;
	return status->st_mtime + CLOCK_SLACK <
	       time(NULL) - uptime.tv_sec + (time_t)(ticks / sysconf(_SC_CLK_TCK));
}

static FILE *find_map(const struct jit_keeper *keeper, struct stat *status)
{
	char *root = xasprintf("/proc/%u/root", keeper->pid);
	int fd = open_map(root, keeper->ns_pid, status);
	FILE *map;

	free(root);
	if (fd < 0 && keeper->ns_pid == keeper->pid)
		fd = open_map("/", keeper->pid, status);
	if (fd < 0)
		return NULL;
	map = is_stale(keeper, status) ? NULL : fdopen(fd, "r");
	if (!map)
		close(fd);
	return map;
}

static void close_map(struct jit_keeper *keeper)
{
	if (keeper->map)
		fclose(keeper->map);
	keeper->map = NULL;
}

/* Takes the file that is at the map's path now. Returns whether it is not the one held. */
static bool look_for_map(struct jit_keeper *keeper)
{
	struct stat status;
	FILE *map = find_map(keeper, &status);
	bool is_same, was_held = keeper->map;

	if (!map)
		return false;
	is_same = status.st_dev == keeper->identity.st_dev &&
		  status.st_ino == keeper->identity.st_ino;
	if (!is_same)
		picker_forget_map(&keeper->picker);
	close_map(keeper);
	keeper->map = map;
	keeper->identity = status;
	return !is_same || !was_held;
}

/* Half a line would be a wrong name, so it is all of @text or none. */
static int append(int dir, u32 pid, mode_t mode, const char *text, size_t size)
{
	char *path = xasprintf(JIT_MAP_FORMAT, ".", pid);
	int fd = -1, error = 0;
	off_t end;

	if (!mkdirat(dir, JIT_DIRECTORY, 0777) || errno == EEXIST)
		fd = openat(dir, path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, mode);
	end = fd < 0 ? -1 : lseek(fd, 0, SEEK_END);
	if (end < 0 || write_all(fd, text, size))
		error = errno;
	if (error && end >= 0 && ftruncate(fd, end))
		unlinkat(dir, path, 0);
	if (fd >= 0)
		close(fd);
	free(path);
	errno = error;
	return error ? -1 : 0;
}

static bool may_keep(struct jit_keeper *keeper, struct stat *status)
{
	if (!keeper->map || fstat(fileno(keeper->map), status) || !cache_may_share(status))
		return false;
	if (status->st_size > JIT_MAP_SIZE_MAX && !keeper->is_too_large)
		pr_warn("the JIT map of process %u is over %lld MiB, and no more of it is kept",
			keeper->pid, JIT_MAP_SIZE_MAX >> 20);
	keeper->is_too_large = status->st_size > JIT_MAP_SIZE_MAX;
	return !keeper->is_too_large;
}

static void keep_lines(struct jit_keeper *keeper, int dir, bool is_complete)
{
	static atomic_bool warned;
	struct stat status;
	size_t size;
	char *text;
	FILE *out;

	if (dir < 0 || !may_keep(keeper, &status))
		return;
	out = open_memstream(&text, &size);
	if (!out)
		die("out of memory");
	picker_pick(&keeper->picker, keeper->map, status.st_size, is_complete, out);
	if (fclose(out))
		die("out of memory");

	act_as_invoker();
	keeper->is_behind = size &&
		append(dir, keeper->pid, status.st_mode & 0004 ? 0666 : 0600, text, size);
	act_as_self();
	/* A recording that has been removed needs no names. */
	keeper->is_behind &= errno != ENOENT;
	if (keeper->is_behind && !atomic_exchange(&warned, true))
		pr_warn("cannot save the JIT names of process %u: %m", keeper->pid);
	if (keeper->is_behind)
		picker_unpick(&keeper->picker);
	free(text);
}

bool jit_keeper_serve(struct jit_keeper *keeper, const struct jit_request *request)
{
	u64 started = start_ticks(keeper->pid);
	bool is_complete = request->is_last || started == GONE, is_over;

	if (request->dir >= 0 && request->recording != keeper->recording) {
		keeper->recording = request->recording;
		picker_restart(&keeper->picker);
	}
	picker_want(&keeper->picker, request->addresses, request->nr_addresses);
	keep_lines(keeper, request->dir, is_complete);

	if (started == GONE) {
		keeper->requests_since_exit += request->dir >= 0;
	} else if (started != keeper->started) {
		/* The pid is another process's now. */
		close_map(keeper);
		keeper->started = started;
		keeper->requests_since_exit = 0;
	}
	if (look_for_map(keeper))
		keep_lines(keeper, request->dir, is_complete);

	is_over = keeper->requests_since_exit >= REQUESTS_AFTER_EXIT && !keeper->is_behind;
	/* Where descriptors are getting scarce, the map is opened each time. */
	if (is_over || (keeper->map && fileno(keeper->map) > sysconf(_SC_OPEN_MAX) / 2))
		close_map(keeper);
	return !is_over;
}

struct jit_keeper *jit_keeper_new(u32 pid, u32 ns_pid)
{
	struct jit_keeper *keeper = xmalloc(sizeof(*keeper));

	*keeper = (struct jit_keeper){ .pid = pid, .ns_pid = ns_pid, .started = GONE };
	return keeper;
}

void jit_keeper_free(struct jit_keeper *keeper)
{
	close_map(keeper);
	picker_free(&keeper->picker);
	free(keeper);
}
