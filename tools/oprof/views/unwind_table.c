// SPDX-License-Identifier: GPL-2.0
/* oprof unwind-table */
#include <string.h>

#include "commands.h"
#include "symbols/cache.h"
#include "unwind/needed.h"
#include "unwind/table.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/options.h"
#include "views/destination.h"

static const char help[] =
	"Usage: oprof unwind-table [OPTION]... -o FILE IMAGE...\n"
	"\n"
	"Make the tables by which the driver follows stacks through each IMAGE, a program\n"
	"or a library, and through the libraries that it needs. They may be another\n"
	"machine's.\n"
	"\n"
	"  -o, --output FILE       where to write them; - for standard output\n"
	"      --sysroot DIR       a copy of the other machine's root, with its debug files\n"
	"  -q, --quiet             print only warnings and errors\n"
	"\n"
	"Examples:\n"
	"  oprof unwind-table --sysroot rootfs -o tables /usr/bin/xz\n"
	"  cat tables > /dev/oprofile/unwind_tables\n";

enum { OPT_SYSROOT = 256 };

static const struct option options[] = {
	{ "output",	required_argument,	NULL, 'o' },
	{ "sysroot",	required_argument,	NULL, OPT_SYSROOT },
	{ "quiet",	no_argument,		NULL, 'q' },
	{}
};

struct batch {
	struct table_result *results;
	size_t count;
	bool quiet;
};

static void warn_of_holes(const struct oprof_unwind_table *table, const char *path)
{
	char *name = table->build_id_size ?
		     cache_build_id_name(table->build_id, table->build_id_size) : NULL;

	if (name)
		pr_warn("much of %s has no unwind data, and stacks will be cut there; its debug file, /usr/lib/debug/%s.debug, may have it",
			path, name);
	else
		pr_warn("much of %s has no unwind data, and stacks will be cut there; a build with -g has it",
			path);
	free(name);
}

static int add_result(struct batch *batch, struct table_result result, const char *path)
{
	if (!result.table)
		return pr_err("cannot make a table for %s: %s", path, result.problem);
	if (result.lacks_rules)
		warn_of_holes(result.table, path);
	if (!batch->quiet)
		pr_info("%s: %u bytes", path, result.table->size);
	*array_push(batch->results, batch->count) = result;
	return 0;
}

static int make_all(struct batch *batch, char **images, const char *sysroot)
{
	struct needed_files needed = { .sysroot = sysroot };
	int err = 0;

	for (; *images && !err; images++) {
		if (!strcmp(*images, "[vdso]") || !strcmp(*images, "[vdso32]"))
			err = add_result(batch, unwind_table_of_vdso(*images), *images);
		else if (needed_add(&needed, *images))
			err = pr_err("cannot open %s: %m", *images);
	}
	for (size_t i = 0; i < needed.count && !err; i++) {
		const struct needed_file *file = &needed.files[i];

		err = add_result(batch, unwind_table_make(file->fd, file->path, sysroot), file->path);
	}
	for (size_t i = 0; i < needed.nr_missing && !err; i++)
		pr_warn("cannot find %s, so it has no table; name it as an IMAGE%s", needed.missing[i],
			sysroot ? "" : ", or give --sysroot");
	needed_free(&needed);
	return err;
}

static int write_tables(const struct batch *batch, const char *output)
{
	FILE *out = destination_open(output);

	if (!out)
		return -1;
	for (size_t i = 0; i < batch->count; i++) {
		struct oprof_unwind_table *table = batch->results[i].table;
		size_t size = table->size;

		if (batch->results[i].is_swapped)
			unwind_table_swap(table);
		fwrite(table, size, 1, out);
	}
	return destination_close(out, output);
}

int cmd_unwind_table(int argc, char **argv)
{
	const char *output = NULL, *given_root = NULL;
	struct batch batch = {};
	char *sysroot = NULL;
	int option, err;

	while ((option = option_next(argc, argv, options, help)) != -1) {
		if (option == 'o')
			output = optarg;
		else if (option == 'q')
			batch.quiet = true;
		else
			given_root = optarg;
	}
	if (!output)
		usage_error("-o is needed, to say where the tables go");
	if (optind == argc)
		usage_error("name at least one program or library");
	if (given_root) {
		sysroot = realpath(given_root, NULL);
		if (!sysroot)
			die("cannot use %s as the sysroot: %m", given_root);
	}

	/* A mistake leaves an earlier FILE as it was. */
	err = make_all(&batch, argv + optind, sysroot) ?: write_tables(&batch, output);
	for (size_t i = 0; i < batch.count; i++)
		free(batch.results[i].table);
	free(batch.results);
	free(sysroot);
	return err ? EXIT_FAILURE : 0;
}
