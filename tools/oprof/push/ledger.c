// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "push/ledger.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/file.h"

#define VERSION_FILE	"oprof-push-1"
#define OPEN_FOLDER	(O_RDONLY | O_DIRECTORY | O_CLOEXEC)

static const char *const folder_names[NR_FATES] = { "done", "late", "unusable" };

static int make_mark(int dir, const char *name)
{
	int fd = openat(dir, name, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);

	if (fd < 0)
		return -1;
	close(fd);
	return fsync(dir);
}

static int is_entry(const struct dirent *entry)
{
	return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static bool is_empty(int dir)
{
	struct dirent **entries;
	int count = scandirat(dir, ".", &entries, is_entry, NULL);

	for (int i = 0; i < count; i++)
		free(entries[i]);
	if (count >= 0)
		free(entries);
	return !count;
}

static int make_folders(struct ledger *ledger)
{
	if (make_mark(ledger->dir, VERSION_FILE) ||
	    remove_tree_at(ledger->dir, folder_names[FATE_UNUSABLE]))
		return -1;
	for (enum fate fate = 0; fate < NR_FATES; fate++) {
		if (mkdirat(ledger->dir, folder_names[fate], 0777) && errno != EEXIST)
			return -1;
		ledger->folders[fate] = openat(ledger->dir, folder_names[fate],
					       OPEN_FOLDER | O_NOFOLLOW);
		if (ledger->folders[fate] < 0)
			return -1;
	}
	return 0;
}

static int cannot_keep(const char *path)
{
	return pr_err("cannot keep what was sent in %s: %m; choose a place with --state", path);
}

int ledger_open(struct ledger *ledger, const char *path)
{
	ledger->path = path;
	ledger->dir = make_directories(path) ? -1 : open(path, OPEN_FOLDER);
	if (ledger->dir < 0)
		return cannot_keep(path);
	if (flock(ledger->dir, LOCK_EX | LOCK_NB))
		return errno == EWOULDBLOCK ? pr_err("another 'oprof push' is using %s", path) :
					      cannot_keep(path);
	if (faccessat(ledger->dir, VERSION_FILE, F_OK, 0) && !is_empty(ledger->dir))
		return pr_err("%s holds other files, or a later version's state, and was left alone: choose a place with --state",
			      path);
	return make_folders(ledger) ? cannot_keep(path) : 0;
}

bool ledger_has(const struct ledger *ledger, enum fate fate, const char *name)
{
	return !faccessat(ledger->folders[fate], name, F_OK, 0);
}

int ledger_add(const struct ledger *ledger, enum fate fate, const char *name)
{
	return make_mark(ledger->folders[fate], name);
}

static void prune_folder(int folder, int spool)
{
	struct dirent **entries;
	int count = scandirat(folder, ".", &entries, is_entry, NULL);

	for (int i = 0; i < count; i++) {
		if (faccessat(spool, entries[i]->d_name, F_OK, 0) && errno == ENOENT)
			unlinkat(folder, entries[i]->d_name, 0);
		free(entries[i]);
	}
	if (count >= 0)
		free(entries);
}

void ledger_prune(const struct ledger *ledger, const char *member)
{
	char *path = xstrdup(member);
	int dir = open(dirname(path), OPEN_FOLDER);

	free(path);
	if (dir < 0)
		return;
	for (enum fate fate = 0; fate < NR_FATES; fate++)
		prune_folder(ledger->folders[fate], dir);
	close(dir);
}
