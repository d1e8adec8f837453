// SPDX-License-Identifier: GPL-2.0
/* oprof archive: copy the files that a recording's names come from into it. */
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "commands.h"
#include "model/model.h"
#include "symbols/binary.h"
#include "symbols/cache.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/options.h"
#include "util/user.h"

static const char help[] =
	"Usage: oprof archive [OPTION]... [RECORDING]\n"
	"Copy the sampled programs and their debug files into a recording, so that it\n"
	"can be read on any machine and at any later time.\n\n"
	"  -i, --input RECORDING  another way to name it (" PROFILE_DEFAULT_PATH ")\n"
	MODEL_PATH_HELP
	"\nExamples:\n"
	"  oprof archive && tar czf profile.tar.gz " PROFILE_DEFAULT_PATH "\n"
	"  oprof archive --sysroot /srv/board --vmlinux linux/vmlinux board.data\n";

struct archive {
	const char *recording;
	u32 nr_files;
	u64 size;
	bool failed;
};

static int copy_file(int source, const char *path, struct stat *status)
{
	struct cache_copy copy;
	struct stat present;
	int error = 0;

	if (source < 0 || fstat(source, status))
		return -1;
	act_as_invoker();
	if (stat(path, &present) || present.st_size != status->st_size)
		error = cache_copy_begin(&copy, path, status->st_size) ?:
			cache_copy_end(&copy, !cache_copy_file(&copy, source, status));
	act_as_self();
	return error;
}

/* Frees @name. */
static void add_file(struct archive *archive, const char *file, char *name, const char *suffix)
{
	char *path = xasprintf("%s/" ARCHIVE_DIRECTORY "/%s%s", archive->recording, name, suffix);
	int source = open(file, O_RDONLY | O_CLOEXEC);
	struct stat status;

	if (copy_file(source, path, &status)) {
		pr_err("cannot copy %s to %s: %m", file, path);
		archive->failed = true;
	} else {
		archive->nr_files++;
		archive->size += status.st_size;
	}
	if (source >= 0)
		close(source);
	free(path);
	free(name);
}

static void add_debug_files(struct archive *archive, struct binary *binary)
{
	const char *file = binary_debug_file(binary), *link;
	const u8 *build_id;
	size_t size = binary_build_id(binary, &build_id);
	GElf_Word crc;

	link = dwelf_elf_gnu_debuglink(binary->elf, &crc);
	if (file && size)
		add_file(archive, file, cache_build_id_name(build_id, size), ".debug");
	else if (file && link)
		add_file(archive, file, xstrdup(basename(link)), "");

	size = binary->shared_debug_file ? binary_shared_debug_id(binary, &build_id) : 0;
	if (size)
		add_file(archive, binary->shared_debug_file, cache_build_id_name(build_id, size),
			 ".debug");
}

/* The recording has the kernel's names itself, so its files are taken only on request. */
static bool is_wanted(const struct profile_image *image, const struct symbol_paths *paths)
{
	if (image->kind == OPROF_IMAGE_KERNEL || image->kind == OPROF_IMAGE_MODULE)
		return paths->vmlinux && image->build_id_size;
	return image->kind == OPROF_IMAGE_FILE ||
	       (image->kind == OPROF_IMAGE_VDSO && image->build_id_size);
}

static void add_images(struct archive *archive, struct model *model)
{
	const struct profile *profile = &model->profile;
	bool *seen = xcalloc(profile->nr_images + 1, sizeof(*seen));

	for (u32 i = 0; i < profile->nr_places; i++) {
		u32 image = profile->places[i].image;
		struct binary *binary;

		if (seen[image] || !is_wanted(&profile->images[image], &model->symbolizer.paths))
			continue;
		seen[image] = true;
		binary = symbolizer_binary(&model->symbolizer, image);
		if (!binary) {
			pr_err("%s is left out: %s", image_short_name(&profile->images[image]),
			       symbolizer_problem(&model->symbolizer, image));
			archive->failed = true;
			continue;
		}
		add_file(archive, binary->path, cache_entry_name(&profile->images[image]), "");
		add_debug_files(archive, binary);
	}
	free(seen);
}

int cmd_archive(int argc, char **argv)
{
	static const struct option options[] = { {} };
	struct model_options common = {};
	struct archive archive = {};
	struct model model;

	model_option_next(argc, argv, options, help, &common);
	while (optind < argc)
		*array_push(common.inputs, common.nr_inputs) = argv[optind++];
	if (common.nr_inputs > 1)
		usage_error("archive takes one recording");
	archive.recording = common.nr_inputs ? common.inputs[0] : PROFILE_DEFAULT_PATH;
	if (model_load(&model, &common))
		return 1;

	if (model.profile.nr_directories) {
		add_images(&archive, &model);
		pr_info("%s now holds %u files, %llu KiB", archive.recording, archive.nr_files,
			archive.size >> 10);
	} else {
		pr_err("%s is a single file; only the directories of 'oprof record' can be archived",
		       archive.recording);
		archive.failed = true;
	}
	model_free(&model);
	return archive.failed;
}
