// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtimes/helper.h"
#include "util/file.h"

__asm__(".pushsection .rodata\n"
	"jvm_agent:\n"
#ifdef OPROF_JVM_AGENT
	".incbin \"runtimes/jvm-agent.so\"\n"
#endif
	"jvm_agent_end:\n"
	"node_script:\n"
	".incbin \"runtimes/node.cjs\"\n"
	"node_script_end:\n"
	".popsection");

#pragma GCC visibility push(hidden)
extern const char jvm_agent[], jvm_agent_end[], node_script[], node_script_end[];
#pragma GCC visibility pop

static const struct {
	const char *start, *end, *suffix;
} helpers[] = {
	[HELPER_JVM_AGENT] = { jvm_agent, jvm_agent_end, ".so" },
	[HELPER_NODE_SCRIPT] = { node_script, node_script_end, ".cjs" },
};

bool helper_exists(enum helper helper)
{
	return helpers[helper].end - helpers[helper].start;
}

int helper_write(enum helper helper, char path[HELPER_PATH_SIZE])
{
	const typeof(*helpers) *file = &helpers[helper];
	int fd, error = 0;

	snprintf(path, HELPER_PATH_SIZE, "/tmp/oprof-XXXXXX%s", file->suffix);
	fd = mkostemps(path, (int)strlen(file->suffix), O_CLOEXEC);
	if (fd < 0 || write_all(fd, file->start, file->end - file->start))
		error = errno;
	if (fd >= 0 && error)
		unlink(path);
	if (fd >= 0)
		close(fd);
	if (error)
		*path = '\0';
	errno = error;
	return error ? -1 : 0;
}
