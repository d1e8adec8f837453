// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "symbols/own_code.h"
#include "util/alloc.h"

/* Anywhere in a path, since toolchains and sysroots are installed anywhere. */
static const char *const library_folders[] = {
	"/usr/include/", "/usr/local/include/", "/include/c++/", "/lib/gcc/", "/lib/gcc-cross/",
	"/lib/clang/", "/.conan2/", "/vcpkg_installed/",
	"/rustc/", "/rust/deps/", "/usr/src/rustc-", "/library/core/src/", "/library/alloc/src/",
	"/library/std/src/", "/cargo/registry/", "/.cargo/", "/.rustup/",
	"/usr/lib/go", "/usr/share/go", "/usr/local/go/", "/pkg/mod/",
};

static bool is_below(const char *file, const char *folder)
{
	size_t length = strlen(folder);

	while (length && folder[length - 1] == '/')
		length--;
	return *folder && !strncmp(file, folder, length) && file[length] == '/';
}

/* A folder is as the compiler saw it, or as it is named from here. */
static bool is_in_folders(const char *file, const char *folders)
{
	char *copy = xstrdup(folders), *rest = copy;
	bool found = false;

	while (rest && !found) {
		const char *folder = strsep(&rest, ",");
		char *resolved = is_below(file, folder) ? NULL : realpath(folder, NULL);

		found = is_below(file, resolved ?: folder);
		free(resolved);
	}
	free(copy);
	return found;
}

bool is_own_file(const struct own_code *own, const char *file)
{
	if (!file)
		return false;
	if (own->folders)
		return is_in_folders(file, own->folders);
	for (size_t i = 0; i < ARRAY_SIZE(library_folders); i++)
		if (strstr(file, library_folders[i]))
			return false;
	return true;
}

unsigned int own_level(const struct own_code *own, const struct source_frame *frames,
		       unsigned int depth, unsigned int level)
{
	for (unsigned int i = level; i < depth; i++)
		if (is_own_file(own, frames[i].file))
			return i;
	return level;
}

bool is_stray_line(const struct own_code *own, const struct source_frame *frame)
{
	return !frame->line && !is_own_file(own, frame->file);
}
