// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fts.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "symbols/binary.h"
#include "symbols/cache.h"
#include "symbols/jit.h"
#include "symbols/kernel.h"
#include "symbols/locate.h"
#include "symbols/vdso.h"
#include "util/alloc.h"

struct search {
	const struct profile *profile;
	const struct profile_image *image;
	const struct symbol_paths *paths;
	const char *root;	/* the sysroot, or "" */
	char *home;		/* where a file is installed, under @root */
	char *debug_path;
	struct binary *found;
	bool found_symtab;	/* so nothing better can turn up */
	char *archive;		/* a file that matches, but is not ELF */
	char *problem;		/* what was wrong with the first file that existed */
};

/* Archives and file systems often drop the nanoseconds. */
static bool same_size_and_time(const struct profile_image *image, const char *path)
{
	struct stat status;

	return !stat(path, &status) && (u64)status.st_size == image->file_size &&
	       status.st_mtim.tv_sec == image->mtime_sec &&
	       (!status.st_mtim.tv_nsec || !image->mtime_nsec ||
		(u32)status.st_mtim.tv_nsec == image->mtime_nsec);
}

/* A debug file has the build ID of its program, but not its code or its file offsets. */
static bool is_debug_file(Elf *elf)
{
	struct section text = {};

	return !section_by_name(elf, ".text", &text) && text.data;
}

/* Returns why @binary will not do, or NULL. */
static const char *mismatch(const struct search *search, struct binary *binary)
{
	const struct profile_image *image = search->image;
	const u8 *build_id = NULL;

	if (is_debug_file(binary->elf))
		return "it holds only debug information";
	if (image->build_id_size) {
		if (binary_build_id(binary, &build_id) != image->build_id_size ||
		    memcmp(build_id, image->build_id, image->build_id_size) != 0)
			return "its build ID differs";
		return NULL;
	}
	if (image->kind == OPROF_IMAGE_FILE)
		return same_size_and_time(image, binary->path) ? NULL : "its size or time differs";
	if (image->kind != OPROF_IMAGE_VDSO &&
	    !kernel_is_release(binary, search->profile->system.release))
		return "its kernel release differs";
	return NULL;
}

static void note_unreadable(struct search *search, const char *path)
{
	if (errno != ENOENT && errno != ENOTDIR && !search->problem)
		search->problem = xasprintf("cannot read %s: %m", path);
}

static bool is_sampled_archive(const struct profile_image *image, const char *path)
{
	return image->kind == OPROF_IMAGE_FILE && !image->build_id_size &&
	       same_size_and_time(image, path);
}

/* Frees @path. A stripped file has the build ID of the full one, so keep looking for that. */
static void try_file(struct search *search, char *path)
{
	struct binary *binary = NULL;
	const char *why = NULL;
	struct section symtab;

	if (!search->found_symtab) {
		binary = binary_open(path, (struct span){}, search->home ?: path, search->debug_path);
		if (binary)
			why = mismatch(search, binary);
		else if (errno != ENOEXEC)
			note_unreadable(search, path);
		else if (is_sampled_archive(search->image, path))
			search->archive = search->archive ?: xstrdup(path);
		else
			why = "it is not an ELF file, or is damaged";
	}
	if (why && !search->problem)
		search->problem = xasprintf("%s does not match what was sampled: %s", path, why);
	if (binary && !why) {
		search->found_symtab = section_by_name(binary->elf, ".symtab", &symtab);
		if (search->found_symtab || !search->found) {
			struct binary *worse = search->found;

			search->found = binary;
			binary = worse;
		}
	}
	binary_close(binary);
	free(path);
}

static bool is_file_of_image(const struct profile_image *image, const char *file)
{
	if (image->kind == OPROF_IMAGE_MODULE)
		return kernel_is_module_file(image->name, file);
	return !strcmp(file, image->kind == OPROF_IMAGE_KERNEL ? "vmlinux" : basename(image->name));
}

/* Frees @directory. */
static void try_tree(struct search *search, char *directory)
{
	char *const roots[] = { directory, NULL };
	FTS *tree = fts_open(roots, FTS_COMFOLLOW | FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT, NULL);
	FTSENT *entry;

	while (tree && !search->found_symtab && (entry = fts_read(tree)))
		if (entry->fts_info != FTS_D && entry->fts_info != FTS_DP &&
		    is_file_of_image(search->image, entry->fts_name))
			try_file(search, xstrdup(entry->fts_path));
	if (tree)
		fts_close(tree);
	free(directory);
}

static void try_installed(struct search *search)
{
	const char *release = search->profile->system.release, *root = search->root;
	enum oprof_image_kind kind = search->image->kind;

	if (kind == OPROF_IMAGE_FILE) {
		try_file(search, xstrdup(search->home));
		if (*root)
			try_file(search, xasprintf("%s/%s", root, basename(search->image->name)));
	} else if (kind == OPROF_IMAGE_KERNEL && search->paths->vmlinux) {
		try_file(search, xstrdup(search->paths->vmlinux));
	} else if (kind == OPROF_IMAGE_KERNEL && release) {
		try_file(search, xasprintf("%s/usr/lib/debug/boot/vmlinux-%s", root, release));
		try_file(search, xasprintf("%s/usr/lib/debug/lib/modules/%s/vmlinux", root, release));
		try_file(search, xasprintf("%s/lib/modules/%s/build/vmlinux", root, release));
		try_file(search, xasprintf("%s/boot/vmlinux-%s", root, release));
	} else if (kind == OPROF_IMAGE_MODULE && release) {
		try_tree(search, xasprintf("%s/lib/modules/%s", root, release));
	}
}

static void try_image_path(struct search *search)
{
	for (const char *next = search->paths->image_path; next && *next; next += *next == ',') {
		size_t length = strcspn(next, ",");

		try_tree(search, xstrndup(next, length));
		next += length;
	}
}

static void try_kept(struct search *search, const char *cache)
{
	char *name = cache_entry_name(search->image);

	for (u32 i = 0; name && i < search->profile->nr_directories; i++)
		try_file(search, xasprintf("%s/" ARCHIVE_DIRECTORY "/%s",
					   search->profile->directories[i], name));
	if (name && cache)
		try_file(search, xasprintf("%s/%s", cache, name));
	free(name);
}

/* Under the kernel that was sampled, a vDSO needs no copy. */
static void try_own_vdso(struct search *search)
{
	const struct profile_system *system = &search->profile->system;
	struct utsname own;
	const void *vdso;
	size_t size;
	int fd;

	if (search->found || search->image->kind != OPROF_IMAGE_VDSO || uname(&own) ||
	    strcmp(own.release, system->release ?: "") != 0 ||
	    strcmp(own.machine, system->machine ?: "") != 0)
		return;
	vdso = own_vdso(search->image->name, &size);
	fd = vdso ? file_from_bytes(vdso, size) : -1;
	if (fd < 0)
		return;
	/* It stays open, so that the path is good for objdump and for archives. */
	try_file(search, xasprintf("/proc/%d/fd/%d", getpid(), fd));
	if (!search->found)
		close(fd);
}

/* Frees both. libdwfl looks for build IDs only below absolute paths. */
static char *append_directory(char *list, char *directory)
{
	char *absolute = realpath(directory, NULL);
	char *longer = absolute ? xasprintf("%s:%s", list, absolute) : xstrdup(list);

	free(absolute);
	free(directory);
	free(list);
	return longer;
}

static char *debug_path(const struct profile *profile, const char *root)
{
	char *list = append_directory(xstrdup(":.debug"), xasprintf("%s/usr/lib/debug", root));

	if (*root)
		list = append_directory(list, xstrdup("/usr/lib/debug"));
	for (u32 i = 0; i < profile->nr_directories; i++)
		list = append_directory(list, xasprintf("%s/" ARCHIVE_DIRECTORY,
							profile->directories[i]));
	return list;
}

static char *describe_absence(const struct search *search)
{
	switch (search->image->kind) {
	case OPROF_IMAGE_FILE:
		return xasprintf("%s is not there, and no copy was kept; --sysroot can supply it",
				 search->home);
	case OPROF_IMAGE_KERNEL:
		if (search->paths->vmlinux)
			return xasprintf("%s is not there", search->paths->vmlinux);
		return xstrdup("no vmlinux was found; name it with --vmlinux");
	case OPROF_IMAGE_MODULE:
		return xstrdup("the module's file was not found; name its folder with --image-path");
	default:
		return xstrdup("no copy of this code was kept");
	}
}

static void open_archive(const struct search *search, struct image_files *files)
{
	u32 count;
	struct span *spans = find_embedded_files(search->archive, &count);

	for (u32 i = 0; i < count; i++) {
		struct binary *binary = binary_open(search->archive, spans[i], search->home,
						    search->debug_path);

		if (binary)
			*array_push(files->binaries, files->count) = binary;
	}
	if (!files->count)
		files->problem = xasprintf("%s is not an ELF file and holds none, so its code has no names",
					   search->archive);
	free(spans);
}

void locate_image(const struct profile *profile, const struct profile_image *image,
		  const struct symbol_paths *paths, struct image_files *files)
{
	struct search search = { profile, image, paths, .root = paths->sysroot ?: "" };
	char *cache = cache_directory();

	if (image->kind == OPROF_IMAGE_FILE)
		search.home = xasprintf("%s%s", search.root, image->name);
	search.debug_path = debug_path(profile, search.root);

	try_installed(&search);
	try_image_path(&search);
	try_kept(&search, cache);
	try_own_vdso(&search);

	if (search.found)
		*array_push(files->binaries, files->count) = search.found;
	else if (search.archive)
		open_archive(&search, files);
	else
		files->problem = search.problem ? xstrdup(search.problem) : describe_absence(&search);
	free(search.problem);
	free(search.archive);
	free(search.debug_path);
	free(search.home);
	free(cache);
}

void image_files_free(struct image_files *files)
{
	for (u32 i = 0; i < files->count; i++)
		binary_close(files->binaries[i]);
	free(files->binaries);
	free(files->problem);
}

static off_t read_lines(struct jit_map *map, FILE *file, off_t from)
{
	if (fseeko(file, from, SEEK_SET))
		return from;
	jit_map_read(map, file);
	return ftello(file);
}

/* Reads on from @from, and returns how far it got. Frees @path. */
static off_t try_jit_file(struct jit_map *map, typeof(read_lines) read_file, char *path, off_t from)
{
	struct stat status;
	bool has_more = !stat(path, &status) && S_ISREG(status.st_mode) && status.st_size > from;
	FILE *file = has_more ? fopen(path, "re") : NULL;

	if (file) {
		from = read_file(map, file, from);
		fclose(file);
	}
	free(path);
	return from;
}

/*
 * Pids are used again, so recordings trust only the files that they kept, and only
 * where those agree. Text profiles keep none, and rely on those in /tmp; for them,
 * a later call adds what those have gained.
 */
void locate_jit_maps(const struct profile *profile, const struct profile_image *image,
		     const struct symbol_paths *paths, struct jit_map *map)
{
	const char *root = paths->sysroot ?: "";
	u32 pid = image->ns_pid ?: image->pid;

	if (!profile->nr_directories) {
		map->followed = try_jit_file(map, read_lines, xasprintf("%s/tmp/perf-%u.map", root, pid),
					     map->followed);
		map->dump_followed = try_jit_file(map, jit_map_read_dump,
						  xasprintf("%s/tmp/" JITDUMP_NAME, root, pid),
						  map->dump_followed);
	}
	for (u32 i = 0; i < profile->nr_directories; i++) {
		const char *directory = profile->directories[i];

		try_jit_file(map, read_lines, xasprintf(JIT_MAP_FORMAT, directory, image->pid), 0);
		try_jit_file(map, jit_map_read_dump, xasprintf(JIT_DUMP_FORMAT, directory, image->pid), 0);
	}
}
