// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <gelf.h>
#include <glob.h>
#include <linux/openat2.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "symbols/section.h"
#include "unwind/needed.h"
#include "util/alloc.h"

#define OPEN_FLAGS	(O_RDONLY | O_NONBLOCK | O_CLOEXEC)
#define ORIGIN		"$ORIGIN"
#define USUAL_FOLDERS	"{/usr/local,,/usr}/{lib/*-linux-*,lib64,lib32,lib}"

/* An absolute link in a copy of a root leads to that root. */
static int open_inside(const struct needed_files *needed, const char *path)
{
	struct open_how how = { .flags = OPEN_FLAGS, .resolve = RESOLVE_IN_ROOT };
	int root, fd;

	if (!needed->sysroot)
		return open(path, OPEN_FLAGS);
	root = open(needed->sysroot, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (root < 0)
		return -1;
	fd = (int)syscall(SYS_openat2, root, path, &how, sizeof(how));
	close(root);
	return fd;
}

/* @path, which is this machine's, as the other machine has it. */
static const char *inside(const struct needed_files *needed, const char *path)
{
	size_t length = needed->sysroot ? strlen(needed->sysroot) : 0;

	if (length && !strncmp(path, needed->sysroot, length) && path[length] == '/')
		return path + length;
	return path;
}

/* Takes over @fd. */
static void add_file(struct needed_files *needed, int fd, const char *name)
{
	char *link = xasprintf("/proc/self/fd/%d", fd);
	struct stat status = {};
	bool is_known = false;

	fstat(fd, &status);
	for (size_t i = 0; i < needed->count; i++)
		is_known |= needed->files[i].device == status.st_dev &&
			    needed->files[i].inode == status.st_ino;
	if (is_known)
		close(fd);
	else
		*array_push(needed->files, needed->count) = (struct needed_file){
			realpath(link, NULL) ?: xstrdup(name), fd, status.st_dev, status.st_ino
		};
	free(link);
}

/* Frees @path. A folder may well hold another machine's library of the same name. */
static bool try_library(struct needed_files *needed, const GElf_Ehdr *user, char *path)
{
	int fd = open_inside(needed, path);
	Elf *elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_READ, NULL);
	GElf_Ehdr header;
	bool fits = elf && gelf_getehdr(elf, &header) && header.e_machine == user->e_machine &&
		    header.e_ident[EI_CLASS] == user->e_ident[EI_CLASS];

	elf_end(elf);
	if (fits)
		add_file(needed, fd, path);
	else if (fd >= 0)
		close(fd);
	free(path);
	return fits;
}

struct search {
	GElf_Ehdr user;
	char *origin;
	const char *run_path;
	const char *name;
};

static bool try_list(struct needed_files *needed, const struct search *search, const char *list)
{
	for (const char *folder = list ?: "", *end; *folder; folder = end + !!*end) {
		size_t skipped = strncmp(folder, ORIGIN, strlen(ORIGIN)) ? 0 : strlen(ORIGIN);

		end = strchrnul(folder, ':');
		if (try_library(needed, &search->user,
				xasprintf("%s%.*s/%s", skipped ? search->origin : "",
					  (int)(end - folder - skipped), folder + skipped,
					  search->name)))
			return true;
	}
	return false;
}

static bool try_usual_folders(struct needed_files *needed, const struct search *search)
{
	char *pattern = xasprintf("%s" USUAL_FOLDERS, needed->sysroot ?: "");
	glob_t folders = {};
	bool found = false;

	glob(pattern, GLOB_BRACE | GLOB_ONLYDIR, NULL, &folders);
	for (size_t i = 0; !found && i < folders.gl_pathc; i++)
		found = try_list(needed, search, inside(needed, folders.gl_pathv[i]));
	globfree(&folders);
	free(pattern);
	return found;
}

static void add_library(struct needed_files *needed, const struct search *search)
{
	if (strchr(search->name, '/') ? try_library(needed, &search->user, xstrdup(search->name)) :
	    (!needed->sysroot && try_list(needed, search, getenv("LD_LIBRARY_PATH"))) ||
	    try_list(needed, search, search->run_path) || try_usual_folders(needed, search))
		return;
	/* It may have been named as an image, or be musl, which is its own loader. */
	for (size_t i = 0; i < needed->count; i++)
		if (!strcmp(basename(needed->files[i].path), search->name))
			return;
	for (size_t i = 0; i < needed->nr_missing; i++)
		if (!strcmp(needed->missing[i], search->name))
			return;
	*array_push(needed->missing, needed->nr_missing) = xstrdup(search->name);
}

static void add_libraries_of(struct needed_files *needed, Elf *elf, struct search *search)
{
	struct section section;
	GElf_Dyn entry;

	if (section_by_name(elf, ".interp", &section) &&
	    memchr(section.data->d_buf, 0, section.data->d_size)) {
		search->name = section.data->d_buf;
		add_library(needed, search);
	}
	if (!section_by_name(elf, ".dynamic", &section))
		return;

	for (int i = 0; gelf_getdyn(section.data, i, &entry); i++)
		if (entry.d_tag == DT_RUNPATH || entry.d_tag == DT_RPATH)
			search->run_path = elf_strptr(elf, section.header.sh_link, entry.d_un.d_val);
	for (int i = 0; gelf_getdyn(section.data, i, &entry); i++) {
		search->name = elf_strptr(elf, section.header.sh_link, entry.d_un.d_val);
		if (entry.d_tag == DT_NEEDED && search->name)
			add_library(needed, search);
	}
}

int needed_add(struct needed_files *needed, const char *path)
{
	size_t next = needed->count;
	int fd = open_inside(needed, inside(needed, path));

	/* The unstripped program is often kept outside the root. */
	if (fd < 0 && needed->sysroot)
		fd = open(path, OPEN_FLAGS);
	if (fd < 0)
		return -1;
	add_file(needed, fd, path);

	elf_version(EV_CURRENT);
	for (; next < needed->count; next++) {
		const char *own = inside(needed, needed->files[next].path);
		struct search search = { .origin = xstrndup(own, basename(own) - own) };
		Elf *elf = elf_begin(needed->files[next].fd, ELF_C_READ, NULL);

		if (elf && gelf_getehdr(elf, &search.user))
			add_libraries_of(needed, elf, &search);
		elf_end(elf);
		free(search.origin);
	}
	return 0;
}

void needed_free(struct needed_files *needed)
{
	for (size_t i = 0; i < needed->count; i++) {
		close(needed->files[i].fd);
		free(needed->files[i].path);
	}
	for (size_t i = 0; i < needed->nr_missing; i++)
		free(needed->missing[i]);
	free(needed->files);
	free(needed->missing);
}
