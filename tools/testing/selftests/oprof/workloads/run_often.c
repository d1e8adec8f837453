// SPDX-License-Identifier: GPL-2.0
/* run_often TIMES PROGRAM [ARG]...: one short process after another. */
#include <err.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	if (argc < 3)
		errx(EXIT_FAILURE, "usage: run_often TIMES PROGRAM [ARG]...");
	for (unsigned long times = strtoul(argv[1], NULL, 0); times; times--) {
		pid_t pid = fork();
		int status;

		if (!pid) {
			execvp(argv[2], argv + 2);
			err(EXIT_FAILURE, "%s", argv[2]);
		}
		if (pid < 0 || waitpid(pid, &status, 0) != pid || status)
			errx(EXIT_FAILURE, "%s failed", argv[2]);
	}
	return EXIT_SUCCESS;
}
