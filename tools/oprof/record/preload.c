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

/* After this long sampling starts anyway, and the tables are made as it goes. */
#define PATIENCE	(10 * NSEC_PER_SEC)

struct preload_errand {
	char *program;		/* or else: */
	u32 *pids;
	u32 nr_pids;
	struct preloaded made;
};

static void add(struct preloaded *preloaded, struct table_result result)
{
	if (result.table)
		*array_push(preloaded->results, preloaded->count) = result;
}

static void make_all(void *data)
{
	struct preload_errand *task = data;
	struct needed_files needed = {};

	if (task->program) {
		char *path = find_program(task->program);

		needed_add(&needed, path);
		free(path);
	}
	for (u32 i = 0; i < task->nr_pids; i++)
		needed_add_mapped(&needed, task->pids[i]);
	for (size_t i = 0; i < needed.count; i++)
		add(&task->made, unwind_table_make(needed.files[i].fd, needed.files[i].path, NULL));
	needed_free(&needed);
}

static void add_sampled(struct preloaded *preloaded, const struct sampling *sampling)
{
	struct preload_errand *task = xcalloc(1, sizeof(*task));
	struct errand *errand;

	if (sampling->program)
		task->program = xstrdup(sampling->program);
	for (u32 i = 0; !sampling->program && i < sampling->nr_pids; i++)
		*array_push(task->pids, task->nr_pids) = sampling->pids[i];
	errand = errand_start(xasprintf("reading %s", sampling->program ?: "what is mapped"),
			      make_all, task);
	/* One that is still going on keeps its task. */
	if (!errand || errand_wait(errand, clock_ns(CLOCK_MONOTONIC) + PATIENCE)) {
		*preloaded = task->made;
		free(task->program);
		free(task->pids);
		free(task);
	}
	errand_put(errand);
}

void preload_make(struct preloaded *preloaded, const struct sampling *sampling)
{
	*preloaded = (struct preloaded){};
	if (sampling && (sampling->program || sampling->nr_pids))
		add_sampled(preloaded, sampling);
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
