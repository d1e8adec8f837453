// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "util/alloc.h"
#include "util/file.h"
#include "util/process.h"

#define FILE_SIZE_MAX	(32 << 20)

char *process_read(u32 pid, const char *name, size_t *size)
{
	char *path = xasprintf("/proc/%u/%s", pid, name);
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	char *text = fd < 0 ? NULL : read_fd(fd, FILE_SIZE_MAX, size);

	if (fd >= 0)
		close(fd);
	free(path);
	return text;
}

u64 process_start_time(u32 pid)
{
	enum { FIELDS_AFTER_NAME = 20 };
	char *text = process_read(pid, "stat", NULL);
	const char *field = text ? strrchr(text, ')') : NULL;
	u64 time = PROCESS_GONE;

	for (int i = 0; field && i < FIELDS_AFTER_NAME; i++)
		field = strchr(field + 1, ' ');
	if (field)
		time = strtoull(field, NULL, 10) * (NSEC_PER_SEC / sysconf(_SC_CLK_TCK));
	free(text);
	return time;
}

u64 process_status(u32 pid, const char *field, int base)
{
	char *text = process_read(pid, "status", NULL), *heading = xasprintf("\n%s:", field);
	char *line = text ? strstr(text, heading) : NULL;
	u64 value = 0;

	if (line) {
		*strchrnul(line + 1, '\n') = '\0';
		value = strtoull(strrchr(line, '\t') ?: "", NULL, base);
	}
	free(heading);
	free(text);
	return value;
}

char *process_mapped_file(u32 pid, const char *name)
{
	char *maps = process_read(pid, "maps", NULL), *ending = xasprintf("/%s\n", name);
	char *found = maps ? strstr(maps, ending) : NULL, *path = NULL;

	if (found) {
		found[strlen(ending) - 1] = '\0';
		path = xstrdup(strchr(strrchr(maps, '\n') ?: maps, '/'));
	}
	free(ending);
	free(maps);
	return path;
}

bool process_has_word(u32 pid, const char *name, const char *word)
{
	size_t size = 0;
	char *words = process_read(pid, name, &size);
	bool is_there = false;

	for (size_t at = 0; words && at < size; at += strlen(words + at) + 1)
		is_there |= !strcmp(words + at, word);
	free(words);
	return is_there;
}
