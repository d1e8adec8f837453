// SPDX-License-Identifier: GPL-2.0
/* oprof archive: copy the files that a recording's names come from into it. */
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "commands.h"
#include "model/inputs.h"
#include "model/model.h"
#include "recording/chunk.h"
#include "symbols/archive_folder.h"
#include "symbols/binary.h"
#include "symbols/cache.h"
#include "symbols/jitdump.h"
#include "symbols/source_file.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/file.h"
#include "util/options.h"
#include "util/user.h"

static const char help[] =
	"Usage: oprof archive [OPTION]... [RECORDING]\n"
	"Copy the sampled programs and their debug files into a recording, so that it\n"
	"can be read on any machine and at any later time. A text profile is first\n"
	"copied into a new folder.\n\n"
	"  -i, --input RECORDING  another way to name it (" PROFILE_DEFAULT_PATH ")\n"
	"  -o, --output DIR       the folder for a text profile (its name and .data)\n"
	"  -s, --sources          take the source files of the sampled code too\n"
	"  -d, --search-dirs DIRS look for those in these folders, separated by commas\n"
	MODEL_PATH_HELP
	"\nExamples:\n"
	"  oprof archive && tar czf profile.tar.gz " PROFILE_DEFAULT_PATH "\n"
	"  oprof archive --sysroot /srv/board --vmlinux linux/vmlinux board.data\n"
	"  oprof archive --sources --sysroot /srv/board -o board.data board.txt\n";

struct archive {
	const char *recording;
	const char *output;
	bool takes_sources;
	struct source_paths sources;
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

/* Frees @path. */
static void add_copy(struct archive *archive, const char *file, char *path)
{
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
}

/* Frees @name. */
static void add_file(struct archive *archive, const char *file, char *name, const char *suffix)
{
	add_copy(archive, file, xasprintf("%s/" ARCHIVE_DIRECTORY "/%s%s", archive->recording, name, suffix));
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
	if (model->symbolizer.paths.vmlinux && profile->inputs & (INPUT_PROFILE | INPUT_STACKS))
		pr_warn("the kernel is left out, as a text profile has no build ID for it: give its reader --vmlinux");
	free(seen);
}

static bool add_source(struct archive *archive, const struct profile *profile, const char *name)
{
	char *file = source_file_find(profile, &archive->sources, name);
	struct stat status;
	bool is_fit = file && !stat(file, &status) && status.st_size <= SOURCE_SIZE_MAX &&
		      cache_may_share(&status);

	if (is_fit)
		add_copy(archive, file, source_file_in_archive(archive->recording, name));
	free(file);
	return is_fit;
}

/* Libraries often have debug information but no sources at hand, so that is no failure. */
static void add_sources(struct archive *archive, struct model *model)
{
	struct source_frame frames[SOURCE_DEPTH_MAX];
	struct own_code usual = {};
	const char *example = NULL;
	struct names names = {};
	u32 nr_missing = 0;

	for (u32 place = 0; place < model->profile.nr_places; place++) {
		if (model_in_kernel(model, place) && !model->symbolizer.paths.vmlinux)
			continue;
		for (u32 i = symbolizer_source(&model->symbolizer, place, frames); i--;)
			if (frames[i].file)
				names_add(&names, frames[i].file);
	}
	for (u32 i = 0; i < names.count; i++) {
		if (add_source(archive, &model->profile, names.texts[i]))
			continue;
		if (!example || (names.texts[i][0] == '/' && is_own_file(&usual, names.texts[i])))
			example = names.texts[i];
		nr_missing++;
	}
	if (!names.count)
		pr_warn("there are no sources to take: the sampled code has no debug information");
	if (example)
		pr_warn("%u of %u source files are left out, such as %s; --search-dirs names other folders for sources",
			nr_missing, names.count, example);
	names_free(&names);
}

/* Frees both. */
static void add_if_there(struct archive *archive, char *file, char *path)
{
	struct stat status;

	if (!stat(file, &status) && S_ISREG(status.st_mode) && cache_may_share(&status))
		add_copy(archive, file, path);
	else
		free(path);
	free(file);
}

/* A recorder would have kept these. A text profile relies on their still being in /tmp. */
static void add_jit_files(struct archive *archive, const struct profile *profile)
{
	const char *root = archive->sources.sysroot ?: "";

	for (const struct profile_image *image = profile->images;
	     image < profile->images + profile->nr_images; image++) {
		u32 pid = image->ns_pid ?: image->pid;

		if (image->kind != OPROF_IMAGE_ANON)
			continue;
		add_if_there(archive, xasprintf("%s/tmp/perf-%u.map", root, pid),
			     xasprintf(JIT_MAP_FORMAT, archive->recording, image->pid));
		add_if_there(archive, xasprintf("%s/tmp/" JITDUMP_NAME, root, pid),
			     xasprintf(JIT_DUMP_FORMAT, archive->recording, image->pid));
	}
}

static int fill_archive(struct archive *archive, struct model_options *common, const char *input)
{
	struct model model;

	*array_push(common->inputs, common->nr_inputs) = input;
	if (model_load(&model, common))
		return -1;
	add_images(archive, &model);
	if (!model.profile.nr_directories)
		add_jit_files(archive, &model.profile);
	if (archive->takes_sources)
		add_sources(archive, &model);
	archive_folder_share(archive->recording);
	pr_info("%s now holds %u files, %llu KiB", archive->recording, archive->nr_files,
		archive->size >> 10);
	model_free(&model);
	return 0;
}

static int archive_single_file(struct archive *archive, struct model_options *common)
{
	const char *input = archive->recording;
	char *folder = archive->output ? xstrdup(archive->output) : xasprintf("%s.data", basename(input));
	char *copy = xasprintf("%s/" ARCHIVED_INPUT, folder);
	int error = archive_folder_create(folder, input);

	archive->recording = folder;
	if (!error && fill_archive(archive, common, copy)) {
		act_as_invoker();
		remove_tree_at(AT_FDCWD, folder);
		act_as_self();
		error = pr_err("so %s is not archived", input);
	}
	archive->recording = input;
	free(copy);
	free(folder);
	return error;
}

static void parse_options(struct archive *archive, struct model_options *common, int argc,
			  char **argv)
{
	static const struct option options[] = {
		{ "output",	 required_argument, NULL, 'o' },
		{ "sources",	 no_argument,	    NULL, 's' },
		{ "search-dirs", required_argument, NULL, 'd' },
		{}
	};
	int option;

	while ((option = model_option_next(argc, argv, options, help, common)) != -1) {
		if (option == 'o')
			archive->output = optarg;
		else
			archive->takes_sources = true;
		if (option == 'd')
			archive->sources.search = optarg;
	}
	if (common->nr_inputs + argc - optind > 1)
		usage_error("archive takes one recording");
	archive->recording = common->nr_inputs ? common->inputs[0] : argv[optind] ?: PROFILE_DEFAULT_PATH;
	archive->sources.sysroot = common->paths.sysroot;
	free(common->inputs);
	common->inputs = NULL;
	common->nr_inputs = 0;
	if (!strcmp(archive->recording, "-") && !archive->output)
		usage_error("name a folder for standard input's archive with -o");
}

int cmd_archive(int argc, char **argv)
{
	struct model_options common = {};
	struct archive archive = {};
	struct stat status;

	parse_options(&archive, &common, argc, argv);
	if (!strcmp(archive.recording, "-") ||
	    (!stat(archive.recording, &status) && !S_ISDIR(status.st_mode)))
		return archive_single_file(&archive, &common) || archive.failed;
	if (archive.output && !access(archive.recording, F_OK))
		usage_error("-o is for a text profile; %s is a folder, and takes the files itself",
			    archive.recording);
	return fill_archive(&archive, &common, archive.recording) || archive.failed;
}
