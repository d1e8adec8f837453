// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "control/driver.h"
#include "selftest/trial.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/file.h"

#define FREQUENCY	"2000"
#define TEXT_SIZE_MAX	(64 << 20)

char *trial_start(int fs, const char *spec, bool kernel, bool user)
{
	const char *const writes[][2] = {
		{ "reset", "1" },
		{ "counters/0/event", "none" },
		{ "counters/0/event", spec ?: "none" },
		{ "counters/0/frequency", FREQUENCY },
		{ "counters/0/kernel", kernel ? "1" : "0" },
		{ "counters/0/user", user ? "1" : "0" },
		{ "enable", "1" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(writes); i++) {
		if (driver_try_write(fs, writes[i][0], writes[i][1])) {
			int cause = errno;
			char *reason = driver_reason(fs, writes[i][0]);

			errno = cause;
			return reason;
		}
	}
	return NULL;
}

void trial_stop(int fs)
{
	if (driver_write(fs, "enable", "0"))
		exit(EXIT_FAILURE);
}

static char *read_whole(int fs, const char *file)
{
	int fd = openat(fs, file, O_RDONLY | O_CLOEXEC);
	char *text = fd < 0 ? NULL : read_fd(fd, TEXT_SIZE_MAX, NULL);

	if (!text)
		die("cannot read the driver's %s: %m", file);
	close(fd);
	return text;
}

char *trial_status(int fs, const char *key)
{
	char *text = read_whole(fs, "counters/0/status"), *rest = text;
	char *name, *value, *found;

	while ((name = next_status_line(&rest, &value)) && strcmp(name, key) != 0)
		;
	found = xstrdup(name ? value : "");
	free(text);
	return found;
}

u64 trial_number(int fs, const char *key)
{
	char *text = trial_status(fs, key);
	u64 number = strtoull(text, NULL, 0);

	free(text);
	return number;
}

/* This program's path, as the driver writes it. */
static const char *own_image(void)
{
	static char image[4 * PATH_MAX];
	char path[PATH_MAX] = "", *end = image;

	if (*image)
		return image;
	if (readlink("/proc/self/exe", path, sizeof(path) - 1) < 0)
		die("cannot read /proc/self/exe: %m");
	for (const unsigned char *c = (const unsigned char *)path; *c; c++)
		end += sprintf(end, *c < ' ' || strchr("\\;#\177", *c) ? "\\%03o" : "%c", *c);
	return image;
}

static bool is_within(struct extent extent, const char *image, const char *place)
{
	u64 offset = strtoull(place, NULL, 16);

	return !strcmp(image, own_image()) && offset >= extent.start && offset < extent.end;
}

/* The next line that is not a comment, or NULL. */
static char *next_row(char **rest)
{
	char *line;

	while ((line = strsep(rest, "\n")) && (*line == '#' || !*line))
		;
	return line;
}

struct trial_profile trial_read_profile(int fs)
{
	enum { SAMPLES, EVENT, COMMAND, IMAGE, PLACE, WEIGHT, NR_COLUMNS };
	struct extent first = first_loop_extent(), second = second_loop_extent();
	char *text = read_whole(fs, "profile"), *rest = text, *row;
	struct trial_profile sums = {};

	while ((row = next_row(&rest))) {
		const char *columns[NR_COLUMNS];
		u64 weight;

		for (unsigned int i = 0; i < NR_COLUMNS; i++)
			columns[i] = strsep(&row, "\t") ?: "";
		weight = strtoull(columns[WEIGHT], NULL, 10);
		sums.all += weight;
		if (!strcmp(columns[IMAGE], "[kernel]"))
			sums.kernel += weight;
		else if (!strcmp(columns[IMAGE], "[late]"))
			sums.late += weight;
		else if (is_within(first, columns[IMAGE], columns[PLACE]))
			sums.first_loop += weight;
		else if (is_within(second, columns[IMAGE], columns[PLACE]))
			sums.second_loop += weight;
	}
	free(text);
	return sums;
}

/* How many of the innermost frames lie in @extent. */
static unsigned int innermost_within(struct extent extent, char *frames)
{
	unsigned int depth = 0;
	char *frame;

	while ((frame = strsep(&frames, ";"))) {
		char *plus = strrchr(frame, '+');

		if (plus)
			*plus = '\0';
		depth = plus && is_within(extent, frame, plus + 1) ? depth + 1 : 0;
	}
	return depth;
}

struct trial_stacks trial_read_stacks(int fs, unsigned int depth)
{
	char *text = read_whole(fs, "stacks"), *rest = text, *row;
	struct extent extent = descend_extent();
	struct trial_stacks sums = {};

	while ((row = next_row(&rest))) {
		u64 weight = strtoull(strrchr(row, ' ') ?: "", NULL, 10);
		unsigned int found = innermost_within(extent, row);

		sums.all += found ? weight : 0;
		sums.whole += found == depth ? weight : 0;
		sums.deepest = max(sums.deepest, found);
	}
	free(text);
	return sums;
}
