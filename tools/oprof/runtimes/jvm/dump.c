// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/uio.h>
#include <unistd.h>

#include "runtimes/jvm/dump.h"
#include "util/clock.h"

/* The lock guards the rest. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char path[sizeof("/tmp/" JITDUMP_NAME) + 10];
static int dump = -1;
static u64 written;

static void append(const struct iovec *parts, int count)
{
	ssize_t size = 0;

	for (int i = 0; i < count; i++)
		size += (ssize_t)parts[i].iov_len;
	written += size;
	if (dump < 0 || (written <= JITDUMP_SIZE_MAX && writev(dump, parts, count) == size))
		return;
	/* Later code would get the names of what was there before it. */
	if (ftruncate(dump, 0))
		unlink(path);
	close(dump);
	dump = -1;
}

static u32 own_machine(void)
{
	static const char anchor;
	Dl_info self;

	return dladdr(&anchor, &self) ? ((const ElfW(Ehdr) *)self.dli_fbase)->e_machine : EM_NONE;
}

/* A file that nobody has locked is that of an earlier process with this pid. */
static bool is_being_written(void)
{
	int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	bool is_locked = fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) && errno == EWOULDBLOCK;

	if (fd >= 0)
		close(fd);
	return is_locked;
}

int dump_open(void)
{
	struct jitdump_header header = {
		.magic = JITDUMP_MAGIC, .version = JITDUMP_VERSION, .size = sizeof(header),
		.machine = own_machine(), .pid = getpid(), .time = clock_ns(CLOCK_MONOTONIC),
	};

	snprintf(path, sizeof(path), "/tmp/" JITDUMP_NAME, header.pid);
	errno = EWOULDBLOCK;
	if (is_being_written())
		return errno;
	unlink(path);
	dump = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
	if (dump < 0)
		return errno;
	flock(dump, LOCK_EX | LOCK_NB);
	append(&(struct iovec){ &header, sizeof(header) }, 1);
	return dump < 0 ? ENOSPC : 0;
}

static void describe(const void *code, const struct description *description, u64 time)
{
	struct jitdump_frames record = {
		{ JITDUMP_FRAMES, 0, time }, (uintptr_t)code, JITDUMP_FRAMES_VERSION,
		description->flags, description->nr_frames, description->nr_functions,
	};
	const struct iovec parts[] = {
		{ &record, sizeof(record) },
		{ description->frames, description->nr_frames * sizeof(*description->frames) },
		{ description->names, description->names_size },
	};

	record.record.size = sizeof(record) + parts[1].iov_len + parts[2].iov_len;
	if (record.record.size <= JITDUMP_RECORD_MAX / 2)
		append(parts, ARRAY_SIZE(parts));
}

void dump_code(const char *name, const void *code, size_t size, const struct description *description)
{
	struct jitdump_load load = {
		.record.type = JITDUMP_LOAD, .pid = getpid(), .tid = getpid(),
		.vma = (uintptr_t)code, .address = (uintptr_t)code, .size = size,
	};
	const struct iovec parts[] = {
		{ &load, sizeof(load) },
		{ (void *)name, strlen(name) + 1 },
		{ (void *)code, size <= JITDUMP_RECORD_MAX / 2 ? size : 0 },
	};

	load.record.size = sizeof(load) + parts[1].iov_len + parts[2].iov_len;
	pthread_mutex_lock(&lock);
	load.record.time = clock_ns(CLOCK_MONOTONIC);
	load.serial = written;
	if (description)
		describe(code, description, load.record.time);
	append(parts, ARRAY_SIZE(parts));
	pthread_mutex_unlock(&lock);
}

void dump_remove(void)
{
	unlink(path);
}
