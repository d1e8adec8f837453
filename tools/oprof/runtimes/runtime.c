// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtimes/runtime.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/process.h"

static bool is_program_with(const char *path, const char *text)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	const char *bytes = MAP_FAILED;
	struct stat status;
	bool found;

	if (fd < 0)
		return false;
	if (!fstat(fd, &status) && S_ISREG(status.st_mode) && status.st_size > SELFMAG)
		bytes = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	close(fd);
	if (bytes == MAP_FAILED)
		return false;
	found = !memcmp(bytes, ELFMAG, SELFMAG) && memmem(bytes, status.st_size, text, strlen(text));
	munmap((void *)bytes, status.st_size);
	return found;
}

/* A .NET program can be a launcher of its own, with its settings beside it. */
static bool has_dotnet_settings(const char *path)
{
	char *settings = xasprintf("%s.runtimeconfig.json", path);
	bool found = !access(settings, F_OK);

	free(settings);
	return found;
}

enum runtime runtime_of_command(const char *command)
{
	static const struct {
		const char *name, *text;
		enum runtime runtime;
	} signs[] = {
		{ "java", "libjli.so", RUNTIME_JVM },
		{ "node", "libnode.so", RUNTIME_NODE },
		{ "node", "NODE_OPTIONS", RUNTIME_NODE },
		{ "dotnet", "libhostfxr.so", RUNTIME_DOTNET },
	};
	char *found = find_program(command), *path = found ? realpath(found, NULL) : NULL;
	enum runtime runtime = path && has_dotnet_settings(path) ? RUNTIME_DOTNET : RUNTIME_NONE;

	for (size_t i = 0; path && !runtime && i < ARRAY_SIZE(signs); i++)
		if (!strncmp(basename(path), signs[i].name, strlen(signs[i].name)) &&
		    is_program_with(path, signs[i].text))
			runtime = signs[i].runtime;
	free(found);
	free(path);
	return runtime;
}

enum runtime runtime_of_process(u32 pid)
{
	static const struct {
		const char *file;
		enum runtime runtime;
	} signs[] = {
		{ "libjvm.so", RUNTIME_JVM },
		{ "libcoreclr.so", RUNTIME_DOTNET },
		{ "node", RUNTIME_NODE },
		{ "nodejs", RUNTIME_NODE },
	};

	for (size_t i = 0; i < ARRAY_SIZE(signs); i++) {
		char *path = process_mapped_file(pid, signs[i].file);
		bool is_mapped = path;

		free(path);
		if (is_mapped)
			return signs[i].runtime;
	}
	return RUNTIME_NONE;
}
