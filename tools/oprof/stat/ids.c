// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <fcntl.h>
#include <string.h>

#include "stat/ids.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/file.h"
#include "util/options.h"
#include "util/process.h"

#define ONLINE_CPUS	"/sys/devices/system/cpu/online"
#define CPU_MAX		8191

bool ids_contain(const struct ids *ids, u32 value)
{
	for (u32 i = 0; i < ids->count; i++)
		if (ids->values[i] == value)
			return true;
	return false;
}

void ids_add(struct ids *ids, u32 value)
{
	if (!ids_contain(ids, value))
		*array_push(ids->values, ids->count) = value;
}

static int add_task(struct ids *ids, const char *word, bool whole_process)
{
	const char *kind = whole_process ? "process" : "thread";
	u64 task, process;

	if (!parse_u64(word, &task) || !task || task > INT32_MAX)
		return pr_err("'%s' is not the number of a %s", word, kind);
	process = process_status(task, "Tgid", 10);
	if (!process)
		return pr_err("there is no %s %llu", kind, task);
	ids_add(ids, whole_process ? process : task);
	return 0;
}

int ids_add_tasks(struct ids *ids, const char *list, bool whole_processes)
{
	char *copy = xstrdup(list), *rest = copy, *word;
	int err = 0;

	/* pidof puts blanks between its numbers, and pgrep newlines. */
	while (!err && (word = strsep(&rest, ",\n ")))
		if (*word)
			err = add_task(ids, word, whole_processes);
	free(copy);
	if (!err && !ids->count)
		return pr_err("the list of %s is empty", whole_processes ? "processes" : "threads");
	return err;
}

static bool add_ranges(struct ids *ids, const char *list)
{
	char *copy = xstrdup(list), *rest = copy, *range;
	bool valid = true;

	while (valid && (range = strsep(&rest, ","))) {
		const char *start = strsep(&range, "-");
		u64 first, last;

		start += strspn(start, " ");
		valid = parse_u64(start, &first) && parse_u64(range ?: start, &last) &&
			first <= last && last <= CPU_MAX;
		while (valid && first <= last)
			ids_add(ids, first++);
	}
	free(copy);
	return valid;
}

int ids_read_cpus(struct ids *ids, const char *path)
{
	char *list = read_text_at(AT_FDCWD, path);
	bool valid = list && add_ranges(ids, list);

	free(list);
	return valid ? 0 : -1;
}

int ids_add_cpus(struct ids *ids, const char *list)
{
	struct ids online = {};
	int err = 0;

	if (ids_read_cpus(list ? &online : ids, ONLINE_CPUS))
		err = pr_err("cannot read " ONLINE_CPUS ": %m");
	else if (list && !add_ranges(ids, list))
		err = pr_err("'%s' is not a list of CPUs, such as 0,2-3", list);
	for (u32 i = 0; list && !err && i < ids->count; i++)
		if (!ids_contain(&online, ids->values[i]))
			err = pr_err("CPU %u is not online", ids->values[i]);
	free(online.values);
	return err;
}

void ids_add_threads_of(struct ids *ids, u32 process)
{
	char *path = xasprintf("/proc/%u/task", process);
	DIR *listing = opendir(path);
	const struct dirent *entry;
	u64 thread;

	free(path);
	if (!listing)
		return;
	while ((entry = readdir(listing)))
		if (parse_u64(entry->d_name, &thread))
			*array_push(ids->values, ids->count) = thread;
	closedir(listing);
}
