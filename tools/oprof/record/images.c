// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/capability.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "control/tables.h"
#include "record/images.h"
#include "symbols/keep.h"
#include "unwind/table.h"
#include "unwind/unwind.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/errand.h"
#include "util/error.h"
#include "util/process.h"

/* After this long, stacks are cut at an image until its table has been made. */
#define UNWIND_PATIENCE	(3 * NSEC_PER_SEC)

/* Testing OPROF_REPORT lets the compiler drop the calls that REPORT=0 could not link. */
#define can_unwind(images) (OPROF_REPORT && (images)->unwinder)

struct image_errand {
	int buffer;
	struct profile_image image;
	struct oprof_image_record *record;

	/* The rest is for the unwinder. */
	struct image_errand *next;
	struct errand *errand;
	u64 deadline;
	bool is_superseded;		/* its id is another image's by now */
	int fs;				/* where to load the table, or -1 */
	bool has_own_tables;
	enum python_frames python;
	bool was_read;
	struct oprof_unwind_table *table;
};

static struct image_errand *prepare(const struct images *images,
				    const struct oprof_image_record *record,
				    const struct profile_image *image)
{
	struct image_errand *task = xmalloc(sizeof(*task));
	size_t size = record->record.size;

	*task = (struct image_errand){
		.buffer = images->buffer,
		.fs = images->fs,
		.has_own_tables = images->has_own_tables,
		.python = images->python,
		.image = *image,
		.record = memcpy(xmalloc(size), record, size),
	};
	task->image.name = task->record->name;
	return task;
}

static void discard(struct image_errand *task)
{
	free(task->record);
	free(task);
}

static int open_image(const struct image_errand *task)
{
	int fd;

	if (task->image.kind != OPROF_IMAGE_FILE)
		return -1;
	fd = ioctl(task->buffer, OPROF_IOC_OPEN_IMAGE, &task->record->cookie);
	/* On a busy machine, the driver may have let go of it before we came. */
	return fd < 0 && errno == ESTALE ? keep_open_by_name(&task->image) : fd;
}

static void copy_to_cache(void *data)
{
	struct image_errand *task = data;
	int fd = open_image(task);

	keep_copy(&task->image, fd);
	if (fd >= 0)
		close(fd);
	discard(task);
}

static void load_table(int fs, struct oprof_unwind_table *table, enum python_frames python,
		       enum table_life life)
{
	static atomic_bool warned;

	if (table->python_size && python == PYTHON_FORBIDDEN && !atomic_exchange(&warned, true))
		pr_warn("stacks will have no Python functions: reading them needs CAP_SYS_PTRACE");
	if (OPROF_REPORT && python != PYTHON_WANTED)
		unwind_table_drop_python(table);
	tables_load(fs, table, life);
}

static void make_table(void *data)
{
	struct image_errand *task = data;
	int fd = open_image(task);
	struct table_result result;

	if (!OPROF_REPORT || fd < 0)
		return;
	result = unwind_table_make(fd, task->image.name, NULL);
	close(fd);
	task->was_read = true;
	task->table = result.table;
	if (task->table && task->fs >= 0 && !(task->has_own_tables && result.lacks_rules))
		load_table(task->fs, task->table, task->python, TABLE_TRANSIENT);
}

/* Give the unwinder the tables that have been made. */
static void settle(struct images *images, bool waits)
{
	for (struct image_errand **link = &images->awaited, *task; OPROF_REPORT && (task = *link);) {
		if (!errand_wait(task->errand, waits ? task->deadline : 0)) {
			link = &task->next;
			continue;
		}
		if (task->is_superseded)
			free(task->table);
		else
			unwinder_set_image(images->unwinder, task->record->id, task->table,
					   task->was_read);
		*link = task->next;
		errand_put(task->errand);
		discard(task);
	}
}

static void await_table(struct images *images, struct image_errand *task)
{
	task->deadline = clock_ns(CLOCK_MONOTONIC) + UNWIND_PATIENCE;
	task->errand = errand_start(xasprintf("reading %s", task->image.name), make_table, task);
	if (!task->errand) {
		discard(task);
		return;
	}
	task->next = images->awaited;
	images->awaited = task;
}

/* Errands and JIT maps take descriptors. The command has been forked, and keeps its limit. */
static void raise_descriptor_limit(void)
{
	struct rlimit limit;

	if (!getrlimit(RLIMIT_NOFILE, &limit)) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

static enum python_frames choose_python(const struct claim *claim, const struct sampling *sampling)
{
	if (sampling->omits_python || sampling->call_graph != CALL_GRAPH_DWARF)
		return PYTHON_UNWANTED;
	if (claim->is_confined || process_status(getpid(), "CapEff", 16) & 1 << CAP_SYS_PTRACE)
		return PYTHON_WANTED;
	return PYTHON_FORBIDDEN;
}

void images_init(struct images *images, const struct claim *claim, const struct sampling *sampling)
{
	*images = (struct images){
		.buffer = claim->buffer, .fs = -1, .has_own_tables = sampling->tables,
		.python = choose_python(claim, sampling),
	};
	raise_descriptor_limit();
	if (!OPROF_REPORT || sampling->call_graph != CALL_GRAPH_DWARF)
		return;

	images->unwinder = unwinder_new();
	if (unwinds_in_kernel(sampling) && driver_takes_tables(claim->fs))
		images->fs = claim->fs;
	preload_make(&images->preloaded, images->fs < 0 ? NULL : sampling->program);
	for (size_t i = 0; images->fs >= 0 && i < images->preloaded.count; i++)
		if (!(images->has_own_tables && images->preloaded.results[i].lacks_rules))
			load_table(images->fs, images->preloaded.results[i].table, images->python,
				   TABLE_LASTING);
}

void images_destroy(struct images *images)
{
	images_wait();
	if (can_unwind(images)) {
		settle(images, false);
		unwinder_free(images->unwinder);
		preload_free(&images->preloaded);
	}
}

void images_add(struct images *images, const struct oprof_image_record *record,
		struct profile_image *image)
{
	bool is_file = image->kind == OPROF_IMAGE_FILE;
	struct image_errand *task;

	keep_identity(image);
	if (can_unwind(images)) {
		struct oprof_unwind_table *table = preload_find(&images->preloaded, record);

		/* It takes a process to see the 32-bit one, so that has waited until now. */
		if (!table && image->kind == OPROF_IMAGE_VDSO) {
			table = unwind_table_of_vdso(image->name).table;
			if (table && images->fs >= 0)
				tables_load(images->fs, table, TABLE_LASTING);
		}
		settle(images, false);
		for (task = images->awaited; task; task = task->next)
			task->is_superseded |= task->record->id == record->id;
		unwinder_set_image(images->unwinder, record->id, table,
				   image->kind == OPROF_IMAGE_ANON);
		if (is_file && !table)
			await_table(images, prepare(images, record, image));
	}
	if ((is_file || image->kind == OPROF_IMAGE_VDSO) && keep_has_cache()) {
		struct errand *errand;

		task = prepare(images, record, image);
		errand = errand_start(xasprintf("keeping a copy of %s", image->name), copy_to_cache,
				      task);
		if (!errand)
			discard(task);
		errand_put(errand);
	}
}

void images_set_mappings(struct images *images, const struct oprof_mappings_record *record)
{
	if (can_unwind(images))
		unwinder_set_mappings(images->unwinder, record);
}

u32 images_unwind(struct images *images, const struct oprof_snapshot_record *record,
		  __u64 *frames, bool *truncated)
{
	if (!can_unwind(images))
		return 0;
	settle(images, true);
	return unwinder_unwind(images->unwinder, record, frames, PROFILE_DEPTH_MAX, truncated);
}

struct images_in_use {
	struct profile_image *images;
	u32 count;
};

static void free_in_use(struct images_in_use *in_use)
{
	for (u32 i = 0; i < in_use->count; i++)
		free(in_use->images[i].name);
	free(in_use->images);
	free(in_use);
}

static void tidy_cache(void *data)
{
	struct images_in_use *in_use = data;

	keep_tidy(in_use->images, in_use->count);
	free_in_use(in_use);
}

void images_trim(const struct profile *profile)
{
	struct images_in_use *in_use = xcalloc(1, sizeof(*in_use));
	struct errand *errand;

	/* An image that is sampled all the time is announced only once. */
	for (u32 i = 0; keep_has_cache() && i < profile->nr_images; i++) {
		struct profile_image image = profile->images[i];

		if (image.kind != OPROF_IMAGE_FILE && image.kind != OPROF_IMAGE_VDSO)
			continue;
		image.name = xstrdup(image.name);
		*array_push(in_use->images, in_use->count) = image;
	}
	errand = errand_start(xstrdup("trimming the cache"), tidy_cache, in_use);
	if (!errand)
		free_in_use(in_use);
	errand_put(errand);
}

void images_wait(void)
{
	errands_finish();
	images_trim(&(struct profile){});
	errands_finish();
}
