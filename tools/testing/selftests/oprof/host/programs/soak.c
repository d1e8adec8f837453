// SPDX-License-Identifier: GPL-2.0
/*
 * soak MODEL FIRST COUNT: make programs from MODEL, run each once, and delete it. Number
 * N is called pN, and has N wherever MODEL has five Xs: in its function and its build ID.
 */
#include <err.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define MARK	"XXXXX"
#define DIGITS	(sizeof(MARK) - 1)

static char model[1 << 16];
static size_t size;

static void make_program(const char *path, const char *digits)
{
	static char bytes[sizeof(model)];
	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL, 0755);

	memcpy(bytes, model, size);
	for (char *at; (at = memmem(bytes, size, MARK, DIGITS));)
		memcpy(at, digits, DIGITS);
	if (fd < 0 || write(fd, bytes, size) != (ssize_t)size || close(fd))
		err(EXIT_FAILURE, "%s", path);
}

int main(int argc, char **argv)
{
	FILE *file = argc == 4 ? fopen(argv[1], "r") : NULL;
	unsigned long first, count;

	if (!file)
		errx(EXIT_FAILURE, "usage: soak MODEL FIRST COUNT");
	size = fread(model, 1, sizeof(model), file);
	fclose(file);
	first = strtoul(argv[2], NULL, 10);
	count = strtoul(argv[3], NULL, 10);

	for (unsigned long number = first; number < first + count; number++) {
		char path[32];
		int status;
		pid_t pid;

		snprintf(path, sizeof(path), "./p%05lu", number);
		make_program(path, path + strlen("./p"));
		if (posix_spawn(&pid, path, NULL, NULL, (char *[]){ path, NULL }, NULL) ||
		    waitpid(pid, &status, 0) != pid || status || unlink(path))
			errx(EXIT_FAILURE, "%s failed", path);
	}
	return EXIT_SUCCESS;
}
