// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "oprofilefs.h"

#define COUNTER_SETTINGS "{event,unit_mask,count,frequency,kernel,user,enabled,extra}"

static const struct {
	const char *file;
	const char *value;
} initial[] = {
	{ "backtrace_depth", "0" },
	{ "unwind_depth", "1024" },
	{ "user_stack_size", "0" },
	{ "interval", "0" },
	{ "separate", "none" },
	{ "filter/pid", "none" },
	{ "filter/uid", "none" },
	{ "filter/cgroup", "none" },
	{ "filter/cpus", "all" },
	{ "cpu_buffer_size", "8192" },
	{ "buffer_size", "524288" },
	{ "buffer_watershed", "131072" },
	{ }
};

static const char *session = OPROFILEFS;

void use_session(const char *name)
{
	session = name ? format(OPROFILEFS "/instances/%s", name) : OPROFILEFS;
}

char *format(const char *fmt, ...)
{
	va_list args;
	char *text;

	va_start(args, fmt);
	if (vasprintf(&text, fmt, args) < 0)
		err(EXIT_FAILURE, "vasprintf");
	va_end(args);
	return text;
}

int open_file(const char *file, int flags)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", *file == '/' ? "" : session, file);
	return open(path, flags | O_CLOEXEC);
}

int try_read(const char *file)
{
	int fd = open_file(file, O_RDONLY), error;
	char bytes[4096];
	ssize_t got;

	if (fd < 0)
		return errno;
	do {
		got = read(fd, bytes, sizeof(bytes));
	} while (got > 0);
	error = got ? errno : 0;
	close(fd);
	return error;
}

int try_write(const char *file, const void *bytes, size_t size)
{
	int fd = open_file(file, O_WRONLY);
	ssize_t written;
	int error;

	if (fd < 0)
		return errno;
	written = write(fd, bytes, size);
	error = written < 0 ? errno : 0;
	close(fd);
	if (!error && (size_t)written != size)
		errx(EXIT_FAILURE, "%s took %zd of %zu bytes", file, written, size);
	return error;
}

int try_set(const char *file, const char *value)
{
	char *line = format("%s\n", value);
	int error = try_write(file, line, strlen(line));

	free(line);
	return error;
}

void set(const char *file, const char *value)
{
	int error = try_set(file, value);

	if (error)
		errx(EXIT_FAILURE, "echo '%s' > %s: %s; error_log ends: %s", value, file,
		     strerror(error), last_refusal());
}

void set_number(const char *file, uint64_t value)
{
	set(file, format("%" PRIu64, value));
}

char *get(const char *file)
{
	FILE *stream = fdopen(open_file(file, O_RDONLY), "r");
	char *text = NULL;
	size_t size = 0;
	ssize_t length;

	if (!stream)
		errx(EXIT_FAILURE, "cannot open %s", file);
	length = getdelim(&text, &size, '\0', stream);
	if (ferror(stream))
		err(EXIT_FAILURE, "reading %s", file);
	fclose(stream);
	if (length < 0)
		text[0] = '\0';
	else if (text[length - 1] == '\n')
		text[length - 1] = '\0';
	return text;
}

static uint64_t to_number(const char *file, const char *text)
{
	uint64_t number;
	char *end;

	number = strtoull(text, &end, 0);
	if (end == text || *end)
		errx(EXIT_FAILURE, "%s: '%s' is not a number", file, text);
	return number;
}

uint64_t get_number(const char *file)
{
	char *text = get(file);
	uint64_t number = to_number(file, text);

	free(text);
	return number;
}

char *get_field(const char *file, const char *key)
{
	char *text = get(file), *rest = text, *value = NULL;
	size_t length = strlen(key);

	while (rest && !value) {
		char *line = strsep(&rest, "\n");

		if (!strncmp(line, key, length) && !strncmp(line + length, ": ", 2))
			value = format("%s", line + length + 2);
	}
	free(text);
	return value;
}

uint64_t get_field_number(const char *file, const char *key)
{
	char *value = get_field(file, key);

	if (!value)
		errx(EXIT_FAILURE, "%s has no line '%s'", file, key);
	return to_number(file, value);
}

char *last_refusal(void)
{
	char *log = get("error_log");
	char *newline = strrchr(log, '\n');

	return newline ? newline + 1 : log;
}

static glob_t matching(const char *pattern)
{
	glob_t files;

	if (*pattern != '/')
		pattern = format("%s/%s", session, pattern);
	if (glob(pattern, GLOB_BRACE, NULL, &files))
		errx(EXIT_FAILURE, "nothing matches %s", pattern);
	return files;
}

char *all_settings(void)
{
	glob_t files = matching("counters/[01]/" COUNTER_SETTINGS);
	char *text = format("enable=%s", get("enable"));

	for (size_t i = 0; i < files.gl_pathc; i++)
		text = format("%s\n%s=%s", text, files.gl_pathv[i] + strlen(session),
			      get(files.gl_pathv[i]));
	for (size_t i = 0; initial[i].file; i++)
		text = format("%s\n%s=%s", text, initial[i].file, get(initial[i].file));
	globfree(&files);
	return text;
}

void restore_defaults(void)
{
	glob_t events = matching("counters/*/event");

	stop();
	for (size_t i = 0; i < events.gl_pathc; i++)
		set(events.gl_pathv[i], "none");
	for (size_t i = 0; initial[i].file; i++)
		set(initial[i].file, initial[i].value);
	set("reset", "1");
	globfree(&events);
}

int try_mkdir(const char *name)
{
	return mkdir(format(OPROFILEFS "/instances/%s", name), 0755) ? errno : 0;
}

int try_rmdir(const char *name)
{
	return rmdir(format(OPROFILEFS "/instances/%s", name)) ? errno : 0;
}

int open_new_session(char **name)
{
	int fd = open_file(OPROFILEFS "/instances/new", O_RDONLY);
	char line[64] = "";

	if (fd < 0 || read(fd, line, sizeof(line) - 1) <= 0)
		err(EXIT_FAILURE, "instances/new");
	*name = format("%.*s", (int)strcspn(line, "\n"), line);
	return fd;
}

char *list_sessions(void)
{
	glob_t found = matching(OPROFILEFS "/instances/*");
	char *list = format("%s", basename(found.gl_pathv[0]));

	for (size_t i = 1; i < found.gl_pathc; i++)
		list = format("%s %s", list, basename(found.gl_pathv[i]));
	globfree(&found);
	return list;
}

void remove_sessions(void)
{
	char *list = list_sessions(), *name;

	while ((name = strsep(&list, " "))) {
		if (!strcmp(name, "new"))
			continue;
		use_session(name);
		stop();
		if (try_rmdir(name))
			err(EXIT_FAILURE, "removing the session %s", name);
	}
	use_session(NULL);
}

void limit_sample_rate(unsigned int per_second)
{
	set("/proc/sys/kernel/perf_cpu_time_max_percent", "25");
	set_number("/proc/sys/kernel/perf_event_max_sample_rate", per_second);
	set("/proc/sys/kernel/perf_cpu_time_max_percent", "0");
}

void start(void)
{
	set("enable", "1");
}

void stop(void)
{
	set("enable", "0");
}

static uint64_t sum_of(const char *pattern)
{
	glob_t files = matching(pattern);
	uint64_t sum = 0;

	for (size_t i = 0; i < files.gl_pathc; i++)
		sum += get_number(files.gl_pathv[i]);
	globfree(&files);
	return sum;
}

static bool agree(const char *whole, const char *parts)
{
	uint64_t expected = get_number(whole), sum = sum_of(parts);

	if (sum != expected)
		warnx("%s is %" PRIu64 ", but %s add up to %" PRIu64, whole, expected, parts, sum);
	return sum == expected;
}

uint64_t stored_on_time(void)
{
	return get_number("stats/sample_stored") - get_number("stats/late");
}

bool statistics_add_up(void)
{
	glob_t dirs = matching("stats{,/cpu*}");
	glob_t totals = matching("stats/sample_*");
	bool good = true;

	for (size_t i = 0; i < dirs.gl_pathc; i++)
		good &= agree(format("%s/sample_received", dirs.gl_pathv[i]),
			      format("%s/sample_{stored,filtered,lost_*}", dirs.gl_pathv[i]));
	for (size_t i = 0; i < totals.gl_pathc; i++)
		good &= agree(totals.gl_pathv[i],
			      format("stats/cpu*/%s", basename(totals.gl_pathv[i])));
	globfree(&dirs);
	globfree(&totals);
	return good;
}
