// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "record/output.h"
#include "record/series.h"
#include "recording/chunk.h"
#include "util/alloc.h"
#include "util/options.h"

#define SERIES_PATTERN	".00000000-000000.000"
/* The first SYSTEM chunk lies within this. */
#define HEAD_SIZE	16384

struct member {
	char *path;
	u64 serial;
};

static bool in_series(const char *name, const char *series)
{
	size_t length = strlen(series);

	if (strncmp(name, series, length) != 0)
		return false;
	name += length;
	for (const char *pattern = SERIES_PATTERN; *pattern; pattern++, name++)
		if (*pattern == '0' ? !isdigit((u8)*name) : *pattern != *name)
			return false;
	return !*name;
}

static u64 find_serial(const u8 *next, const u8 *end)
{
	struct chunk chunk;
	u64 serial;

	for (; next < end && chunk_open(&chunk, next, end - next) == CHUNK_GOOD; next = chunk.end) {
		if (chunk.type != CHUNK_SYSTEM)
			continue;
		while (chunk_has_more(&chunk)) {
			const char *key = get_string(&chunk), *value = get_string(&chunk);

			if (!strcmp(key, "serial") && parse_u64(value, &serial))
				return serial;
		}
		break;
	}
	return 0;
}

static u64 read_serial(const char *recording)
{
	char *path = xasprintf("%s/" RECORDING_FILE, recording);
	int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	u8 head[HEAD_SIZE];
	ssize_t got = fd < 0 ? -1 : read(fd, head, sizeof(head));

	if (fd >= 0)
		close(fd);
	free(path);
	return got > RECORDING_MAGIC_SIZE ? find_serial(head + RECORDING_MAGIC_SIZE, head + got) : 0;
}

static int newest_first(const void *left, const void *right)
{
	const struct member *a = left, *b = right;

	return (a->serial < b->serial) - (a->serial > b->serial) ?: strcmp(b->path, a->path);
}

static struct member *list_members(const char *path, size_t *count)
{
	char *parent = xstrndup(path, strrchr(path, '/') + 1 - path);
	DIR *listing = opendir(parent);
	struct member *members = NULL;
	const struct dirent *entry;

	*count = 0;
	while (listing && (entry = readdir(listing))) {
		char *name = xasprintf("%s%s", parent, entry->d_name);

		if (in_series(name, path) && output_is_recording(name))
			*array_push(members, *count) = (struct member){ name, read_serial(name) };
		else
			free(name);
	}
	if (listing)
		closedir(listing);
	free(parent);
	if (members)
		qsort(members, *count, sizeof(*members), newest_first);
	return members;
}

u64 series_prune(const char *path, const char *newest, u64 keep)
{
	size_t count;
	struct member *members = list_members(path, &count);
	u64 last = members ? members[0].serial : 0, kept = 1;

	for (size_t i = 0; members && i < count; i++) {
		if (strcmp(members[i].path, newest) != 0 && ++kept > keep)
			output_remove(members[i].path);
		free(members[i].path);
	}
	free(members);
	return last;
}

u64 series_last_serial(const char *path)
{
	return series_prune(path, "", UINT64_MAX);
}
