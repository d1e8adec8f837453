// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <mntent.h>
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

#define OPROFILEFS_MAGIC	0x6f70726f
#define MEMBERS_LOG		"instances/.error_log"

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

/* The gid= of the mount, or NULL. The caller frees it. */
static char *members_group(void)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const char *option = NULL;
	struct mntent *entry;
	char *group = NULL;

	while (mounts && !option && (entry = getmntent(mounts)))
		if (!strcmp(entry->mnt_type, "oprofilefs"))
			option = hasmntopt(entry, "gid");
	if (option)
		group = xasprintf("%lu", strtoul(option + strlen("gid="), NULL, 10));
	if (mounts)
		endmntent(mounts);
	return group;
}

static void suggest_membership(void)
{
	char *group = members_group();

	if (group)
		pr_info("to profile your own programs without that, ask to be added to group %s, and log in again",
			group);
	else
		pr_info("to profile your own programs without that, ask for oprofilefs to be mounted with gid= for a group of yours");
	free(group);
}

int driver_refuse(const char *action)
{
	if (errno != EPERM && errno != EACCES)
		return pr_err("cannot %s " DRIVER_MOUNT ": %m", action);
	if (!strcmp(action, "mount"))
		pr_err("cannot %s " DRIVER_MOUNT ": %m; that needs root, so try sudo; once it is mounted, CAP_PERFMON is enough",
		       action);
	else
		pr_err("cannot %s " DRIVER_MOUNT ": %m; profiling needs root or CAP_PERFMON, so try sudo",
		       action);
	if (!strcmp(action, "mount") || !strcmp(action, "open"))
		suggest_membership();
	return -1;
}

bool driver_takes_us_for_member(int root)
{
	int fd = openat(root, "enable", O_RDONLY | O_CLOEXEC);

	if (fd >= 0)
		close(fd);
	return fd < 0 && errno == EPERM && !faccessat(root, MEMBERS_LOG, F_OK, AT_EACCESS);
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
	/* A member who is refused error_log would find that in their own log. */
	char *log = read_text_at(fs, MEMBERS_LOG), *reason;

	if (!log || !*log) {
		free(log);
		log = read_text_at(fs, "error_log");
	}
	reason = xstrdup((log ? find_reason(log, file) : NULL) ?: cause);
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
