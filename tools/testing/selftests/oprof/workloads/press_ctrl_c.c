// SPDX-License-Identifier: GPL-2.0
/*
 * press_ctrl_c PATTERN COMMAND...: run the command on a terminal, and type Ctrl-C
 * once its output matches the shell pattern. Passes on its output and its status.
 */
#include <err.h>
#include <fnmatch.h>
#include <pty.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define PATIENCE_SECONDS 120

int main(int argc, char **argv)
{
	static char screen[1 << 16];
	bool pressed = false;
	int terminal, status;
	size_t length = 0;
	ssize_t got;
	pid_t pid;

	if (argc < 3)
		errx(EXIT_FAILURE, "usage: press_ctrl_c PATTERN COMMAND...");
	pid = forkpty(&terminal, NULL, NULL, NULL);
	if (pid < 0)
		err(EXIT_FAILURE, "forkpty");
	if (!pid) {
		signal(SIGINT, SIG_DFL);
		execvp(argv[2], argv + 2);
		err(EXIT_FAILURE, "%s", argv[2]);
	}

	alarm(PATIENCE_SECONDS);
	while ((got = read(terminal, screen + length, sizeof(screen) - 1 - length)) > 0) {
		length += got;
		if (!pressed && !fnmatch(argv[1], screen, 0))
			pressed = write(terminal, "\003", 1) == 1;
	}
	fputs(screen, stdout);
	if (waitpid(pid, &status, 0) != pid || !WIFEXITED(status))
		errx(EXIT_FAILURE, "%s was killed", argv[2]);
	return WEXITSTATUS(status);
}
