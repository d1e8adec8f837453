// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "recording/chunk.h"
#include "recording/fields.h"
#include "recording/profile.h"
#include "recording/series.h"
#include "util/alloc.h"
#include "util/errand.h"

#define STAMP_PATTERN	".00000000-000000.000"
#define STAMP_LENGTH	(sizeof(STAMP_PATTERN) - 1)
/* The first SYSTEM chunk lies within this. */
#define HEAD_SIZE	16384

/* With a NULL @series, of any. */
static bool is_member(const char *name, const char *series)
{
	size_t length = strlen(name);

	if (length <= STAMP_LENGTH)
		return false;
	length -= STAMP_LENGTH;
	if (series && (strlen(series) != length || strncmp(name, series, length) != 0))
		return false;
	name += length;
	for (const char *pattern = STAMP_PATTERN; *pattern; pattern++, name++)
		if (*pattern == '0' ? !isdigit((u8)*name) : *pattern != *name)
			return false;
	return true;
}

static void read_system(struct profile_system *system, const u8 *next, const u8 *end)
{
	struct chunk chunk;

	for (; next < end && chunk_open(&chunk, next, end - next) == CHUNK_GOOD; next = chunk.end) {
		if (chunk.type != CHUNK_SYSTEM)
			continue;
		while (chunk_has_more(&chunk)) {
			const char *key = get_string(&chunk), *value = get_string(&chunk);

			fields_set(system_fields, system, key, value);
		}
		return;
	}
}

/* Takes over @recording. */
static struct series_member read_member(char *recording)
{
	char *path = xasprintf("%s/" RECORDING_FILE, recording);
	int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	struct profile_system system = {};
	struct series_member member;
	u8 head[HEAD_SIZE];
	ssize_t got = fd < 0 ? -1 : read(fd, head, sizeof(head));

	if (fd >= 0)
		close(fd);
	free(path);
	errand_progress();
	if (got > RECORDING_MAGIC_SIZE)
		read_system(&system, head + RECORDING_MAGIC_SIZE, head + got);
	member = (struct series_member){ recording, system.serial, system.start_time, system.duration };
	fields_free(system_fields, &system);
	return member;
}

static int oldest_first(const void *left, const void *right)
{
	const struct series_member *a = left, *b = right;

	return (a->serial > b->serial) - (a->serial < b->serial) ?: strcmp(a->path, b->path);
}

/* @parent is empty, or ends in a slash. */
static struct series_member *list_in(const char *parent, const char *series, size_t *count)
{
	DIR *listing = opendir(*parent ? parent : ".");
	struct series_member *members = NULL;
	const struct dirent *entry;

	*count = 0;
	while (listing && (entry = readdir(listing)))
		if (is_member(entry->d_name, series))
			*array_push(members, *count) =
				read_member(xasprintf("%s%s", parent, entry->d_name));
	if (listing)
		closedir(listing);
	if (members)
		qsort(members, *count, sizeof(*members), oldest_first);
	return members;
}

struct series_member *series_list_own(const char *path, size_t *count)
{
	const char *name = basename(path);
	char *parent = xstrndup(path, name - path);
	struct series_member *members = list_in(parent, name, count);

	free(parent);
	return members;
}

struct series_member *series_list(const char *path, size_t *count)
{
	struct series_member *members = series_list_own(path, count);
	char *directory;

	if (members || !*path)
		return members;
	directory = xasprintf("%s%s", path, *basename(path) ? "/" : "");
	members = list_in(directory, NULL, count);
	free(directory);
	return members;
}

void series_free(struct series_member *members, size_t count)
{
	for (size_t i = 0; members && i < count; i++)
		free(members[i].path);
	free(members);
}

char *series_path(const struct series_member *member)
{
	return xstrndup(member->path, strlen(member->path) - STAMP_LENGTH);
}
