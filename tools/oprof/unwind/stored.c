// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <unistd.h>

#include "sample/unwind/check.h"
#include "symbols/cache.h"
#include "symbols/keep.h"
#include "unwind/stored.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/user.h"

/* Raise this when the same file would get a better table. */
#define SUFFIX	".unwind1"

static char *path_of(const u8 *build_id, size_t size)
{
	char *name, *path;

	if (!size || !keep_has_cache())
		return NULL;
	name = cache_build_id_name(build_id, size);
	path = xasprintf("%s/%s" SUFFIX, keep_cache_directory(), name);
	free(name);
	return path;
}

struct oprof_unwind_table *stored_table_find(const u8 *build_id, size_t size)
{
	char *path = path_of(build_id, size);
	struct oprof_unwind_table *table;
	struct oprof_why why;
	size_t length;
	int fd;

	if (!path)
		return NULL;
	act_as_invoker();
	fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	act_as_self();
	free(path);
	if (fd < 0)
		return NULL;
	table = (void *)read_fd(fd, OPROF_UNWIND_SIZE_MAX, &length);
	close(fd);

	if (table && length >= sizeof(*table) && !oprof_unwind_check_start(table, length, &why) &&
	    table->size == length && !oprof_unwind_check_rest(table, &why))
		return table;
	free(table);
	return NULL;
}

void stored_table_keep(const struct oprof_unwind_table *table)
{
	char *path = path_of(table->build_id, table->build_id_size);
	struct cache_copy copy;

	if (!path)
		return;
	act_as_invoker();
	if (!cache_copy_begin(&copy, path, table->size) &&
	    !cache_copy_end(&copy, !write_all(copy.fd, table, table->size)))
		keep_note_growth(table->size);
	act_as_self();
	free(path);
}
