// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <linux/oprof.h>

#include "control/driver.h"
#include "control/session.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/file.h"

#define NAME_SIZE_MAX	256
#define IS_BUSY		1

static bool has_instances(int root)
{
	return !faccessat(root, "instances", F_OK, AT_EACCESS);
}

static int lacks_instances(void)
{
	return pr_err("the driver that is loaded has only the root session: load the one that came with this oprof");
}

int session_open(int root, const char *name)
{
	bool is_root = !strcmp(name, SESSION_ROOT);
	char *path;
	int fs;

	if (!is_root && !has_instances(root))
		return lacks_instances();
	if (!is_root && (!*name || *name == '.' || strchr(name, '/')))
		return pr_err("'%s' is no session's name; 'oprof status' lists them", name);

	path = is_root ? xstrdup(".") : xasprintf("instances/%s", name);
	fs = openat(root, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fs < 0 && errno == ENOENT)
		pr_err("there is no session '%s': 'mkdir " DRIVER_MOUNT "/%s' makes it, and 'oprof status' lists the others",
		       name, path);
	else if (fs < 0)
		pr_err("cannot open the session '%s': %m", name);
	free(path);
	return fs;
}

static int make_session(struct claim *claim, int root)
{
	char *text;

	if (!has_instances(root))
		return lacks_instances();
	claim->keeper = openat(root, "instances/" SESSION_NEW, O_RDONLY | O_CLOEXEC);
	if (claim->keeper < 0) {
		text = driver_reason(root, "instances/" SESSION_NEW);
		pr_err("cannot make a session: %s", text);
		free(text);
		return -1;
	}

	text = read_fd(claim->keeper, NAME_SIZE_MAX, NULL);
	if (!text)
		return pr_err("cannot read the name of a new session: %m");
	text[strcspn(text, "\n")] = '\0';
	claim->fs = session_open(root, text);
	free(text);
	return claim->fs < 0 ? -1 : 0;
}

static void close_if_open(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

/* Leaves the cause in errno, which is EBUSY if the session has a reader or is running. */
static int become_reader(struct claim *claim)
{
	int cause = EBUSY;

	claim->buffer = openat(claim->fs, "buffer", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (claim->buffer < 0)
		return -1;
	if (!driver_read_number(claim->fs, "enable")) {
		/* The first release's driver cannot put the settings back. */
		if (!ioctl(claim->buffer, OPROF_IOC_BORROW, 0) || errno == ENOTTY)
			return 0;
		cause = errno;
	}
	close_if_open(&claim->buffer);
	errno = cause;
	return -1;
}

static int report_busy(int fs, const char *name)
{
	char *reader = driver_status(fs, "reader"), *starter = driver_status(fs, "started_by");
	bool is_root = !strcmp(name, SESSION_ROOT);
	const char *session = is_root ? "the root session" : "that session";

	if (reader && strcmp(reader, "none") != 0)
		pr_err("%s is busy: process %s is reading its samples; wait for it, or stop it",
		       session, reader);
	else
		pr_err("%s is busy: process %s started a run; 'echo 0 > " DRIVER_MOUNT "%s%s/enable' ends it",
		       session, starter ?: "unknown", is_root ? "" : "/instances/",
		       is_root ? "" : name);
	free(reader);
	free(starter);
	return -1;
}

/* With @has_fallback, a busy session is no error but IS_BUSY. */
static int claim_named(struct claim *claim, int root, const char *name, bool has_fallback)
{
	if (!strcmp(name, SESSION_NEW)) {
		if (make_session(claim, root))
			return -1;
	} else {
		claim->fs = session_open(root, name);
		if (claim->fs < 0)
			return -1;
	}

	if (!become_reader(claim))
		return 0;
	if (errno != EBUSY)
		return driver_refuse("open the buffer in");
	return has_fallback ? IS_BUSY : report_busy(claim->fs, name);
}

int session_claim(struct claim *claim, const char *name)
{
	int root = driver_open(), result;

	*claim = (struct claim){ .fs = -1, .buffer = -1, .keeper = -1 };
	if (root < 0)
		return -1;
	claim->is_confined = driver_takes_us_for_member(root);
	if (claim->is_confined && name && strcmp(name, SESSION_NEW) != 0)
		result = pr_err("the session '%s' is not yours: without CAP_PERFMON, each recording has a new one",
				name);
	else if (claim->is_confined)
		result = claim_named(claim, root, SESSION_NEW, false);
	else
		result = claim_named(claim, root, name ?: SESSION_ROOT, !name && has_instances(root));
	if (result == IS_BUSY) {
		close_if_open(&claim->fs);
		result = claim_named(claim, root, SESSION_NEW, false);
	}
	close(root);
	return result;
}

void session_release(struct claim *claim)
{
	if (claim->buffer >= 0)
		ioctl(claim->buffer, OPROF_IOC_GIVE_BACK, 0);
	close_if_open(&claim->buffer);
	close_if_open(&claim->fs);
	close_if_open(&claim->keeper);
}
