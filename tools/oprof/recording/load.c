// SPDX-License-Identifier: GPL-2.0
/* Finds out what kind of input a path is, and hands it to that kind's loader. */
#include <byteswap.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "recording/chunk.h"
#include "recording/load.h"
#include "recording/stream.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/file.h"

#define INPUT_MAX (1 << 30)

int load_stream(struct profile *profile, const char *name, const u8 *bytes, size_t size)
{
	struct stream *stream = stream_new(profile, &(struct stream_hooks){ .keeps_time = true },
					   NULL);
	size_t done = stream_decode(stream, bytes, size);
	const char *fault = stream_fault(stream) ?: "it is truncated";

	stream_free(stream);
	timeline_finish(&profile->timeline);
	profile->inputs |= INPUT_STREAM;
	if (!done)
		return pr_err("%s cannot be read as a buffer stream: %s", name, fault);
	if (done < size) {
		pr_warn("%s was read only up to byte %zu: %s", name, done, fault);
		profile->incomplete = true;
	}
	return 0;
}

static int load_file(struct profile *profile, const char *name, char *bytes, size_t size)
{
	const struct oprof_header_record *header = (const void *)bytes;

	if (size >= RECORDING_MAGIC_SIZE && !memcmp(bytes, RECORDING_MAGIC, RECORDING_MAGIC_SIZE))
		return load_recording(profile, name, (u8 *)bytes, size, false);
	if (size >= sizeof(*header) && header->magic == OPROF_BUFFER_MAGIC &&
	    header->record.type == OPROF_RECORD_HEADER)
		return load_stream(profile, name, (u8 *)bytes, size);
	if (size >= sizeof(*header) && header->magic == bswap_32(OPROF_BUFFER_MAGIC) &&
	    header->record.type == bswap_32(OPROF_RECORD_HEADER))
		return pr_err("%s is a buffer stream of the other byte order; recordings and the text of 'profile' are portable",
			      name);
	return load_text(profile, name, bytes, size);
}

static char *read_input(const char *name, int fd, size_t *size)
{
	struct stat status;
	char *bytes = NULL;

	errno = EFBIG;
	if (!fstat(fd, &status) && status.st_size <= INPUT_MAX)
		bytes = read_fd(fd, INPUT_MAX, size);
	if (bytes && *size)
		return bytes;

	if (bytes)
		pr_err("%s is empty", name);
	else if (errno == EFBIG)
		pr_err("%s is larger than the limit of 1 GiB", name);
	else
		pr_err("cannot read %s: %m", name);
	free(bytes);
	return NULL;
}

static int load_fd(struct profile *profile, const char *name, int fd)
{
	size_t size;
	char *bytes = read_input(name, fd, &size);
	int err = bytes ? load_file(profile, name, bytes, size) : -1;

	free(bytes);
	return err;
}

bool recording_is_live(const char *path)
{
	int dir = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	bool live;

	if (dir < 0)
		return false;
	live = flock(dir, LOCK_SH | LOCK_NB) && errno == EWOULDBLOCK;
	close(dir);
	return live;
}

int load_directory(struct profile *profile, const char *path)
{
	bool live = recording_is_live(path);
	char *file = xasprintf("%s/" RECORDING_FILE, path), *bytes;
	int fd = open(file, O_RDONLY | O_NONBLOCK | O_CLOEXEC), err;
	size_t size;

	free(file);
	if (fd < 0 && errno == ENOENT)
		return pr_err("%s is not a recording: it has no file '" RECORDING_FILE "'", path);
	if (fd < 0)
		return pr_err("cannot open %s/" RECORDING_FILE ": %m", path);

	bytes = read_input(path, fd, &size);
	close(fd);
	err = bytes ? load_recording(profile, path, (u8 *)bytes, size, live) : -1;
	free(bytes);
	if (!err)
		*array_push(profile->directories, profile->nr_directories) = xstrdup(path);
	return err;
}

int profile_load(struct profile *profile, const char *path)
{
	struct stat status;
	int fd, err;

	if (!strcmp(path, "-"))
		return load_fd(profile, "standard input", STDIN_FILENO);

	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0 && errno == ENOENT && !strcmp(path, PROFILE_DEFAULT_PATH))
		return pr_err("there is no %s here: make one with 'oprof record', or name a recording with -i",
			      path);
	if (fd < 0)
		return pr_err("cannot open %s: %m", path);

	if (!fstat(fd, &status) && S_ISDIR(status.st_mode))
		err = load_directory(profile, path);
	else
		err = load_fd(profile, path, fd);
	close(fd);
	return err;
}
