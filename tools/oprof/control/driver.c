// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

#include "control/driver.h"
#include "control/module.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/file.h"
#include "util/options.h"

#define OPROFILEFS_MAGIC 0x6f70726f

static bool is_mounted(void)
{
	struct statfs mounted;

	return !statfs(DRIVER_MOUNT, &mounted) && mounted.f_type == OPROFILEFS_MAGIC;
}

bool driver_is_loaded(void)
{
	return is_mounted() || !access("/sys/kernel/oprof", F_OK);
}

static int mount_filesystem(void)
{
	if (mkdir(DRIVER_MOUNT, 0755) && errno != EEXIST)
		return -1;
	return mount("nodev", DRIVER_MOUNT, "oprofilefs", MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL);
}

int driver_refuse(const char *action)
{
	if ((errno == EPERM || errno == EACCES) && !strcmp(action, "mount"))
		return pr_err("cannot %s " DRIVER_MOUNT ": %m; that needs root, so try sudo; once it is mounted, CAP_PERFMON is enough",
			      action);
	if (errno == EPERM || errno == EACCES)
		return pr_err("cannot %s " DRIVER_MOUNT ": %m; profiling needs root or CAP_PERFMON, so try sudo",
			      action);
	return pr_err("cannot %s " DRIVER_MOUNT ": %m", action);
}

int driver_open(void)
{
	int fs;

	if (!is_mounted() && mount_filesystem()) {
		if (errno != ENODEV)
			return driver_refuse("mount");
		if (module_load())
			return -1;
		if (mount_filesystem())
			return driver_refuse("mount");
	}
	fs = open(DRIVER_MOUNT, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	return fs < 0 ? driver_refuse("open") : fs;
}

int driver_unload(void)
{
	while (is_mounted())
		if (umount(DRIVER_MOUNT))
			return driver_refuse("unmount");
	return module_unload();
}

char *driver_read(int fs, const char *file)
{
	char *text = read_text_at(fs, file);

	if (!text)
		pr_err("cannot read the driver's %s: %m", file);
	return text;
}

u64 driver_read_number(int fs, const char *file)
{
	char *text = read_text_at(fs, file);
	u64 value;

	if (!text || !parse_u64(text, &value))
		value = 0;
	free(text);
	return value;
}

int driver_try_write(int fs, const char *file, const char *value)
{
	int fd = openat(fs, file, O_WRONLY | O_CLOEXEC);
	int err;

	if (fd < 0)
		return -1;
	err = write(fd, value, strlen(value)) < 0 ? -1 : 0;
	close(fd);
	return err;
}

/* The reason in the last line of @log, "[TIME] FILE: why", if that line is about @file. */
static const char *find_reason(const char *log, const char *file)
{
	const char *line = strrchr(log, '\n') ?: log;
	const char *name = strstr(line, "] ");
	size_t length = strlen(file);

	if (!name || strncmp(name + 2, file, length) != 0 || name[2 + length] != ':')
		return NULL;
	return name + 2 + length + strspn(name + 2 + length, ": ");
}

char *driver_reason(int fs, const char *file)
{
	const char *cause = strerror(errno);
	char *log = read_text_at(fs, "error_log");
	char *reason = xstrdup((log ? find_reason(log, file) : NULL) ?: cause);

	free(log);
	return reason;
}

int driver_write(int fs, const char *file, const char *value)
{
	char *reason;

	if (!driver_try_write(fs, file, value))
		return 0;

	reason = driver_reason(fs, file);
	if (!strcmp(file, "enable"))
		pr_err("cannot start sampling: %s", reason);
	else
		pr_err("the driver refuses '%.200s' for %s: %s", value, file, reason);
	free(reason);
	return -1;
}

unsigned int driver_nr_counters(int fs)
{
	for (unsigned int count = 0;; count++) {
		char name[32];

		snprintf(name, sizeof(name), "counters/%u", count);
		if (faccessat(fs, name, F_OK, AT_EACCESS))
			return count;
	}
}

char *next_status_line(char **text, char **value)
{
	char *key = strsep(text, "\n");

	if (!key)
		return NULL;
	*value = strchrnul(key, ':');
	if (**value)
		*(*value)++ = '\0';
	*value += **value == ' ';
	return key;
}

char *driver_status(int fs, const char *key)
{
	char *text = read_text_at(fs, "status"), *rest = text;
	char *name, *value, *found = NULL;

	while (!found && (name = next_status_line(&rest, &value)))
		if (!strcmp(name, key))
			found = xstrdup(value);
	free(text);
	return found;
}
