// SPDX-License-Identifier: GPL-2.0
/*
 * OProfile's oparchive. Each session is copied to its own path below the output directory
 * and completed by "oprof archive". Links give it the rest of OProfile's layout.
 */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "commands.h"
#include "legacy/copy.h"
#include "legacy/session.h"
#include "record/output.h"
#include "recording/chunk.h"
#include "symbols/cache.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/escape.h"
#include "util/file.h"
#include "util/user.h"

static const char help[] =
	"Usage: oparchive [OPTION]... -o DIR [SPECIFICATION]...\n"
	"\n"
	"Copy a session and the programs that it sampled, for 'opreport archive:DIR' to\n"
	"read on any machine and at any later time.\n"
	"\n"
	"  -o, --output-directory DIR  where to\n"
	"  -x, --exclude-dependent     leave out applications' libraries\n"
	"  -l, --list-files            only name what would be copied\n"
	LEGACY_PATH_HELP
	"\n"
	LEGACY_SPECIFICATION_HELP
	"\n"
	"Examples:\n"
	"  oparchive -o before && opreport -l archive:before\n";

static const struct option options[] = {
	{ "output-directory",	required_argument,	NULL, 'o' },
	{ "exclude-dependent",	no_argument,		NULL, 'x' },
	{ "list-files",		no_argument,		NULL, 'l' },
	{}
};

struct oparchive {
	struct legacy_options options;
	struct model model;
	bool *wanted;		/* by image */
	char *root;		/* of the archive; absolute */
};

static void choose_images(struct oparchive *archive)
{
	const struct profile *profile = &archive->model.profile;

	archive->wanted = xcalloc(profile->nr_images, sizeof(*archive->wanted));
	for (u32 i = 0; i < profile->nr_stacks; i++) {
		const struct profile_stack *stack = &profile->stacks[i];
		u32 depth = archive->options.exclude_dependent ? 1 : stack->depth;

		for (u32 j = 0; stack->samples && j < depth; j++)
			archive->wanted[profile->places[profile_frames(profile, stack)[j]].image] = true;
	}
}

static void list_files(const struct oparchive *archive)
{
	const struct profile *profile = &archive->model.profile;

	for (u32 i = 0; i < profile->nr_images; i++) {
		if (!archive->wanted[i] || profile->images[i].kind != OPROF_IMAGE_FILE)
			continue;
		fputs_escaped(profile->images[i].name, "", stdout);
		putchar('\n');
	}
	for (u32 i = 0; i < profile->nr_directories; i++) {
		char *path = realpath(profile->directories[i], NULL);

		fputs_escaped(path ?: profile->directories[i], "", stdout);
		puts("/" RECORDING_FILE);
		free(path);
	}
}

static int add_programs(const struct oparchive *archive, char *recording)
{
	const struct symbol_paths *paths = &archive->model.symbolizer.paths;
	char *words[10] = { "archive" };
	int count = 1;

	if (paths->sysroot) {
		words[count++] = "--sysroot";
		words[count++] = (char *)paths->sysroot;
	}
	if (paths->image_path) {
		words[count++] = "--image-path";
		words[count++] = (char *)paths->image_path;
	}
	if (paths->vmlinux && !access(paths->vmlinux, R_OK)) {
		words[count++] = "--vmlinux";
		words[count++] = (char *)paths->vmlinux;
	}
	words[count++] = recording;
	optind = 0;
	return cmd_archive(count, words) ? -1 : 0;
}

/* Makes @path, which is freed, a name for @target. */
static int replace_link(int (*make_link)(const char *, const char *), const char *target, char *path)
{
	int err;

	act_as_invoker();
	err = make_parents(path, 0777) || (unlink(path) && errno != ENOENT) || make_link(target, path);
	act_as_self();
	if (err)
		pr_err("cannot create %s: %m", path);
	free(path);
	return err ? -1 : 0;
}

static char *stored_path(const char *recording, const struct profile_image *image)
{
	char *name = cache_entry_name(image);
	char *path = xasprintf("%s/" ARCHIVE_DIRECTORY "/%s", recording, name);

	free(name);
	return path;
}

/* Returns how many the specification left out. */
static u32 remove_unwanted(const struct oparchive *archive, const char *recording)
{
	const struct profile *profile = &archive->model.profile;
	char **paths = xcalloc(profile->nr_images, sizeof(*paths));
	u32 removed = 0;

	for (u32 i = 0; i < profile->nr_images; i++)
		paths[i] = stored_path(recording, &profile->images[i]);
	act_as_invoker();
	for (u32 i = 0; i < profile->nr_images; i++) {
		bool keep = archive->wanted[i];
		char *debug;

		/* Two images may be copies of one build. */
		for (u32 j = 0; !keep && j < profile->nr_images; j++)
			keep = archive->wanted[j] && !strcmp(paths[i], paths[j]);
		if (keep)
			continue;
		debug = xasprintf("%s.debug", paths[i]);
		removed += !unlink(paths[i]) + !unlink(debug);
		free(debug);
	}
	act_as_self();
	for (u32 i = 0; i < profile->nr_images; i++)
		free(paths[i]);
	free(paths);
	return removed;
}

static int mirror_programs(const struct oparchive *archive, const char *recording)
{
	const struct profile *profile = &archive->model.profile;
	int err = 0;

	for (u32 i = 0; i < profile->nr_images; i++) {
		const struct profile_image *image = &profile->images[i];
		char *stored;

		/* A name in a recording must not lead out of the archive. */
		if (image->kind != OPROF_IMAGE_FILE || image->name[0] != '/' ||
		    strstr(image->name, "/../"))
			continue;
		stored = stored_path(recording, image);
		if (archive->wanted[i] && !access(stored, F_OK))
			err |= replace_link(link, stored, xasprintf("%s%s", archive->root, image->name));
		free(stored);
	}
	return err;
}

/* DIR/samples/NAME is what lets "archive:DIR" be read from any directory. */
static int link_session(const struct oparchive *archive, const char *original)
{
	const char *name = basename(original), *folder = "/samples/";
	char *target = xasprintf("..%s", original);
	size_t length = strlen(folder);
	int err = 0;

	if ((size_t)(name - original) < length || strncmp(name - length, folder, length) != 0)
		name = "current";
	if (name != original + length)
		err = replace_link(symlink, target, xasprintf("%s%s%s", archive->root, folder, name));
	free(target);
	return err;
}

/* Links in the output directory could make the copy the session itself. */
static int check_apart(const char *original, const char *copy)
{
	char *resolved = realpath(copy, NULL);
	size_t length = strlen(original);
	bool same = resolved && !strcmp(resolved, original);

	free(resolved);
	if (same || (!strncmp(copy, original, length) && copy[length] == '/'))
		return pr_err("%s cannot be archived into itself: choose another directory", original);
	return 0;
}

static int add_session(const struct oparchive *archive, const char *session)
{
	char *original = realpath(session, NULL), *copy;
	int err;

	if (!original)
		return pr_err("cannot read %s: %m", session);
	copy = xasprintf("%s%s", archive->root, original);
	err = check_apart(original, copy) ?: output_remove(copy);
	if (!err && copy_tree(original, copy))
		err = pr_err("cannot copy %s to %s: %m", original, copy);
	if (!err) {
		u32 removed;

		err = add_programs(archive, copy);
		removed = remove_unwanted(archive, copy);
		if (removed)
			pr_info("%u of them were not asked for, and have been taken out", removed);
		err |= mirror_programs(archive, copy);
		err |= link_session(archive, original);
	}
	free(copy);
	free(original);
	return err;
}

static char *make_root(const char *directory)
{
	char *root;
	int err;

	act_as_invoker();
	err = make_directories(directory);
	act_as_self();
	root = err ? NULL : realpath(directory, NULL);
	if (!root)
		die("cannot create %s: %m", directory);
	if (!strcmp(root, "/"))
		die("an archive in / would replace the files that it is to hold: choose another directory");
	return root;
}

int cmd_oparchive(int argc, char **argv)
{
	static struct oparchive archive;
	const struct profile *profile = &archive.model.profile;
	const char *directory = NULL;
	bool lists = false;
	int option, err = 0;

	while ((option = legacy_option_next(argc, argv, options, help, &archive.options)) != -1) {
		if (option == 'o')
			directory = optarg;
		archive.options.exclude_dependent |= option == 'x';
		lists |= option == 'l';
	}
	if (archive.options.threshold > 0 || archive.options.include_symbols ||
	    archive.options.exclude_symbols)
		die("-t, -i and -e are for reports: an archive holds whole files");
	if (!lists && (!directory || !*directory))
		die("say where the archive is to go, with --output-directory");
	if (legacy_load(&archive.model, &archive.options, argv + optind, argc - optind))
		return EXIT_FAILURE;
	if (!profile->nr_directories)
		die("that session is a single file; only the directories of operf and opcontrol can be archived");

	choose_images(&archive);
	if (lists)
		list_files(&archive);
	else
		archive.root = make_root(directory);
	for (u32 i = 0; !lists && i < profile->nr_directories; i++)
		err |= add_session(&archive, profile->directories[i]);
	model_free(&archive.model);
	return err ? EXIT_FAILURE : 0;
}
