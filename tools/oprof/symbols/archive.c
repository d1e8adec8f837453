// SPDX-License-Identifier: GPL-2.0
/* oprof archive: copy the files that a recording's names come from into it. */
#include <dirent.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "commands.h"
#include "model/model.h"
#include "recording/chunk.h"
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
	Dwarf *dwarf = debug_dwarf(binary);
	const char *file = binary->debug.path, *link;
	const u8 *build_id;
	ssize_t size = (ssize_t)binary_build_id(binary, &build_id);
	GElf_Word crc;

	link = dwelf_elf_gnu_debuglink(binary->elf, &crc);
	if (file && size)
		add_file(archive, file, cache_build_id_name(build_id, size), ".debug");
	else if (file && link)
		add_file(archive, file, xstrdup(basename(link)), "");

	file = binary->debug.shared_path;
	size = file ? dwelf_dwarf_gnu_debugaltlink(dwarf, &link, (const void **)&build_id) : 0;
	if (size > 0)
		add_file(archive, file, cache_build_id_name(build_id, size), ".debug");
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
		const struct image_files *files;

		if (seen[image] || !is_wanted(&profile->images[image], &model->symbolizer.paths))
			continue;
		seen[image] = true;
		files = symbolizer_files(&model->symbolizer, image);
		if (!files->count) {
			pr_warn_limited("%s is left out: %s",
					image_short_name(&profile->images[image]), files->problem);
			archive->failed = true;
			continue;
		}
		add_file(archive, files->binaries[0]->path, cache_entry_name(&profile->images[image]),
			 "");
		for (u32 j = 0; j < files->count; j++)
			add_debug_files(archive, files->binaries[j]);
	}
	free(seen);
}

/* Not every filesystem has owners and modes, so this is no failure where it cannot be done. */
static void share_like(int parent, const char *name, const struct stat *samples)
{
	int fd = openat(parent, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	mode_t mode = samples->st_mode & 0666;
	const struct dirent *entry;
	struct stat status;
	DIR *listing;

	if (fd < 0)
		return;
	if (!fstat(fd, &status) &&
	    (S_ISDIR(status.st_mode) || (S_ISREG(status.st_mode) && status.st_nlink == 1))) {
		if (fchown(fd, samples->st_uid, samples->st_gid) && status.st_gid != samples->st_gid)
			mode &= ~0060;
		fchmod(fd, S_ISDIR(status.st_mode) ? 0700 | mode | (mode & 0444) >> 2 : mode);
	}
	listing = fdopendir(fd);
	if (!listing) {
		close(fd);
		return;
	}
	while ((entry = readdir(listing)))
		if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
			share_like(fd, entry->d_name, samples);
	closedir(listing);
}

/* Copies are private when they are made. Whoever can read the samples is to have their names. */
static void share_files(const char *recording)
{
	struct stat samples;
	int dir;

	act_as_invoker();
	dir = open(recording, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (dir >= 0) {
		if (!fstatat(dir, RECORDING_FILE, &samples, 0)) {
			share_like(dir, ARCHIVE_DIRECTORY, &samples);
			share_like(dir, "jit", &samples);
		}
		close(dir);
	}
	act_as_self();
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
		share_files(archive.recording);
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
