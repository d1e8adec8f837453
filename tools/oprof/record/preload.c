// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <unistd.h>

#include "record/preload.h"
#include "sample/unwind/check.h"
#include "unwind/needed.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/errand.h"
#include "util/file.h"

/* After this long the command starts anyway, and its tables are made as it runs. */
#define PATIENCE	(10 * NSEC_PER_SEC)

struct preload_errand {
	char *program;
	struct preloaded made;
};

static void add(struct preloaded *preloaded, struct table_result result)
{
	if (result.table)
		*array_push(preloaded->results, preloaded->count) = result;
}

static void make_for_program(void *data)
{
	struct preload_errand *task = data;
	char *path = find_program(task->program);
	struct needed_files needed = {};

	needed_add(&needed, path);
	for (size_t i = 0; i < needed.count; i++)
		add(&task->made, unwind_table_make(needed.files[i].fd, needed.files[i].path, NULL));
	needed_free(&needed);
	free(path);
}

static void add_program(struct preloaded *preloaded, const char *program)
{
	struct preload_errand *task = xcalloc(1, sizeof(*task));
	struct errand *errand;

	task->program = xstrdup(program);
	errand = errand_start(xasprintf("reading %s", program), make_for_program, task);
	/* One that is still going on keeps its task. */
	if (!errand || errand_wait(errand, clock_ns(CLOCK_MONOTONIC) + PATIENCE)) {
		*preloaded = task->made;
		free(task->program);
		free(task);
	}
	errand_put(errand);
}

void preload_make(struct preloaded *preloaded, const char *program)
{
	*preloaded = (struct preloaded){};
	if (program)
		add_program(preloaded, program);
	add(preloaded, unwind_table_of_vdso("[vdso]"));
}

struct oprof_unwind_table *preload_find(const struct preloaded *preloaded,
					const struct oprof_image_record *image)
{
	const struct oprof_unwind_owner owner = {
		image->name, image->build_id, image->build_id_size, image->file_size, image->mtime_sec
	};

	for (size_t i = 0; i < preloaded->count; i++) {
		const struct oprof_unwind_table *table = preloaded->results[i].table;

		if (oprof_unwind_is_for(table, &owner))
			return memcpy(xmalloc(table->size), table, table->size);
	}
	return NULL;
}

void preload_free(struct preloaded *preloaded)
{
	for (size_t i = 0; i < preloaded->count; i++)
		free(preloaded->results[i].table);
	free(preloaded->results);
}
