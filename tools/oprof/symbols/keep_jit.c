// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <unistd.h>

#include "symbols/cache.h"
#include "symbols/keep_find.h"
#include "symbols/keep_jit.h"
#include "symbols/keep_lines.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/file.h"
#include "util/process.h"
#include "util/user.h"

/* A process's last samples come with the request after the one that finds it gone. */
#define REQUESTS_AFTER_EXIT 2

static const struct {
	const char *name;
	off_t size_max;
} kinds[] = {
	[JIT_MAP] = { "JIT map", JIT_MAP_SIZE_MAX },
	[JIT_DUMP] = { "jitdump", JITDUMP_SIZE_MAX },
};

struct followed {
	FILE *file;		/* or NULL */
	struct stat identity;	/* of the one that was indexed */
	bool is_too_large;
	bool is_behind;		/* what was last picked could not be written */
};

struct jit_keeper {
	struct jit_owner owner;
	u32 requests_since_exit;
	u32 recording;
	struct followed files[NR_JIT_KINDS];
	struct line_picker lines;
	struct dump_picker records;
};

static void close_file(struct followed *followed)
{
	if (followed->file)
		fclose(followed->file);
	followed->file = NULL;
}

/* Takes the file that is at its path now. Returns whether it is not the one held. */
static bool look_for(struct jit_keeper *keeper, enum jit_kind kind)
{
	struct followed *followed = &keeper->files[kind];
	bool is_same, was_held = followed->file;
	struct stat status;
	FILE *file = jit_file_open(&keeper->owner, kind, &status);

	if (!file)
		return false;
	is_same = status.st_dev == followed->identity.st_dev &&
		  status.st_ino == followed->identity.st_ino;
	if (!is_same && kind == JIT_MAP)
		picker_forget_map(&keeper->lines);
	else if (!is_same)
		dump_picker_forget(&keeper->records);
	close_file(followed);
	followed->file = file;
	followed->identity = status;
	return !is_same || !was_held;
}

/* Half a line would be a wrong name, so it is all of @bytes or none. */
static int append(const struct jit_keeper *keeper, enum jit_kind kind, int dir, mode_t mode,
		  const char *bytes, size_t size)
{
	char *path = xasprintf(kind == JIT_MAP ? JIT_MAP_FORMAT : JIT_DUMP_FORMAT, ".",
			       keeper->owner.pid);
	const struct jitdump_header *header = &keeper->records.header;
	int fd = -1, error = 0;
	off_t end;

	if (!mkdirat(dir, JIT_DIRECTORY, 0777) || errno == EEXIST)
		fd = openat(dir, path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, mode);
	end = fd < 0 ? -1 : lseek(fd, 0, SEEK_END);
	if (end < 0 || (!end && kind == JIT_DUMP && write_all(fd, header, sizeof(*header))) ||
	    write_all(fd, bytes, size))
		error = errno;
	if (error && end >= 0 && ftruncate(fd, end))
		unlinkat(dir, path, 0);
	if (fd >= 0)
		close(fd);
	free(path);
	errno = error;
	return error ? -1 : 0;
}

static bool may_keep(struct jit_keeper *keeper, enum jit_kind kind, struct stat *status)
{
	struct followed *followed = &keeper->files[kind];

	if (!followed->file || fstat(fileno(followed->file), status) || !cache_may_share(status))
		return false;
	if (status->st_size > kinds[kind].size_max && !followed->is_too_large)
		pr_warn("the %s of process %u is over %lld MiB, and no more of it is kept",
			kinds[kind].name, keeper->owner.pid, (s64)kinds[kind].size_max >> 20);
	followed->is_too_large = status->st_size > kinds[kind].size_max;
	return !followed->is_too_large;
}

static void pick_records(struct jit_keeper *keeper, off_t size, FILE *out)
{
	u64 age = jit_owner_age(&keeper->owner) + NSEC_PER_SEC, now = clock_ns(CLOCK_MONOTONIC);
	const char *known = keeper->records.problem;

	dump_picker_pick(&keeper->records, keeper->files[JIT_DUMP].file, size,
			 (struct period){ now - min(age, now), now }, out);
	if (keeper->records.problem && !known)
		pr_warn("the jitdump of process %u %s, and no more of it is kept", keeper->owner.pid,
			keeper->records.problem);
}

static void keep(struct jit_keeper *keeper, enum jit_kind kind, int dir, bool is_complete)
{
	static atomic_bool warned;
	struct followed *followed = &keeper->files[kind];
	struct stat status;
	size_t size;
	char *bytes;
	FILE *out;

	if (dir < 0 || !may_keep(keeper, kind, &status))
		return;
	out = open_memstream(&bytes, &size);
	if (!out)
		die("out of memory");
	if (kind == JIT_MAP)
		picker_pick(&keeper->lines, followed->file, status.st_size, is_complete, out);
	else
		pick_records(keeper, status.st_size, out);
	if (fclose(out))
		die("out of memory");

	act_as_invoker();
	followed->is_behind = size &&
		append(keeper, kind, dir, status.st_mode & 0004 ? 0666 : 0600, bytes, size);
	act_as_self();
	/* A recording that has been removed needs no names. */
	followed->is_behind &= errno != ENOENT;
	if (followed->is_behind && !atomic_exchange(&warned, true))
		pr_warn("cannot save the JIT names of process %u: %m", keeper->owner.pid);
	if (followed->is_behind && kind == JIT_MAP)
		picker_unpick(&keeper->lines);
	else if (followed->is_behind)
		dump_picker_unpick(&keeper->records);
	free(bytes);
}

static void take_request(struct jit_keeper *keeper, const struct jit_request *request)
{
	if (request->dir >= 0 && request->recording != keeper->recording) {
		keeper->recording = request->recording;
		picker_restart(&keeper->lines);
		dump_picker_restart(&keeper->records, request->period.since);
	}
	picker_want(&keeper->lines, request->addresses, request->nr_addresses);
	dump_picker_want(&keeper->records, request->addresses, request->nr_addresses,
			 request->period);
}

bool jit_keeper_serve(struct jit_keeper *keeper, const struct jit_request *request)
{
	u64 started = process_start_time(keeper->owner.pid);
	bool is_complete = request->is_last || started == PROCESS_GONE, is_over;
	enum jit_kind kind;

	take_request(keeper, request);
	for (kind = 0; kind < NR_JIT_KINDS; kind++)
		keep(keeper, kind, request->dir, is_complete);

	if (started == PROCESS_GONE) {
		keeper->requests_since_exit += request->dir >= 0;
	} else if (started != keeper->owner.started) {
		/* The pid is another process's now. */
		for (kind = 0; kind < NR_JIT_KINDS; kind++)
			close_file(&keeper->files[kind]);
		keeper->owner.started = started;
		keeper->requests_since_exit = 0;
		jit_owner_inspect(&keeper->owner);
	}

	is_over = keeper->requests_since_exit >= REQUESTS_AFTER_EXIT;
	for (kind = 0; kind < NR_JIT_KINDS; kind++) {
		if (look_for(keeper, kind))
			keep(keeper, kind, request->dir, is_complete);
		is_over &= !keeper->files[kind].is_behind;
	}
	/* Where descriptors are getting scarce, a file is opened each time. */
	for (struct followed *each = keeper->files; each < keeper->files + NR_JIT_KINDS; each++)
		if (is_over || (each->file && fileno(each->file) > sysconf(_SC_OPEN_MAX) / 2))
			close_file(each);
	return !is_over;
}

struct jit_keeper *jit_keeper_new(u32 pid, u32 ns_pid)
{
	struct jit_keeper *keeper = xmalloc(sizeof(*keeper));

	*keeper = (struct jit_keeper){ .owner = { pid, ns_pid, PROCESS_GONE, NULL } };
	return keeper;
}

void jit_keeper_free(struct jit_keeper *keeper)
{
	for (enum jit_kind kind = 0; kind < NR_JIT_KINDS; kind++)
		close_file(&keeper->files[kind]);
	picker_free(&keeper->lines);
	dump_picker_free(&keeper->records);
	free(keeper->owner.mapped_dump);
	free(keeper);
}
