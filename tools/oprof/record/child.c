// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "record/child.h"
#include "util/error.h"
#include "util/file.h"

#define EXIT_CANNOT_RUN	126
#define EXIT_NOT_FOUND	127
#define EXIT_SIGNALLED	128

static int shell_status(int status)
{
	return WIFSIGNALED(status) ? EXIT_SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
}

static __noreturn void fail_to_start(int exec_error)
{
	int cause = errno;

	write_all(exec_error, &cause, sizeof(cause));
	_exit(cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

static __noreturn void run_command(char **argv, const sigset_t *mask, int gate, int exec_error)
{
	char go;

	if (read(gate, &go, 1) != 1)
		_exit(EXIT_FAILURE);
	sigprocmask(SIG_SETMASK, mask, NULL);
	execvp(argv[0], argv);
	fail_to_start(exec_error);
}

static __noreturn void tend(pid_t command)
{
	pid_t recorder = getppid();
	sigset_t blocked;

	sigprocmask(SIG_BLOCK, NULL, &blocked);
	for (;;) {
		siginfo_t info;
		pid_t ended;
		int status;

		if (sigwaitinfo(&blocked, &info) < 0)
			continue;
		/* What a terminal sends reaches the command directly. */
		if (info.si_code == SI_USER && info.si_pid == recorder)
			kill(command, info.si_signo);
		while ((ended = waitpid(-1, &status, WNOHANG)) > 0)
			if (ended == command)
				_exit(shell_status(status));
	}
}

static __noreturn void run_shepherd(char **argv, const sigset_t *mask, int gate, int exec_error)
{
	pid_t command;

	prctl(PR_SET_CHILD_SUBREAPER, 1);
	command = fork();
	if (command)
		write_all(exec_error, &command, sizeof(command));
	if (command < 0)
		fail_to_start(exec_error);
	if (!command)
		run_command(argv, mask, gate, exec_error);
	close(gate);
	close(exec_error);
	tend(command);
}

int child_prepare(struct child *child, char **argv, const sigset_t *mask)
{
	int gate[2], exec_error[2];
	pid_t shepherd, command;

	if (pipe2(gate, O_CLOEXEC) || pipe2(exec_error, O_CLOEXEC))
		return pr_err("cannot make a pipe: %m");
	shepherd = fork();
	if (shepherd < 0)
		return pr_err("cannot start %s: %m", argv[0]);
	if (!shepherd) {
		close(gate[1]);
		close(exec_error[0]);
		run_shepherd(argv, mask, gate[0], exec_error[1]);
	}

	close(gate[0]);
	close(exec_error[1]);
	if (read(exec_error[0], &command, sizeof(command)) != sizeof(command))
		command = 0;
	*child = (struct child){ argv[0], shepherd, max(command, 0), gate[1], exec_error[0], 0 };
	return 0;
}

static bool reap(struct child *child, int flags)
{
	int status;

	if (child->shepherd && waitpid(child->shepherd, &status, flags) == child->shepherd) {
		child->shepherd = 0;
		child->status = shell_status(status);
	}
	return !child->shepherd;
}

int child_release(struct child *child)
{
	int cause;

	/* If the command is gone, the shepherd says how. */
	write_all(child->gate, "", 1);
	close(child->gate);
	child->gate = -1;
	if (read(child->exec_error, &cause, sizeof(cause)) != sizeof(cause))
		cause = 0;
	close(child->exec_error);
	if (!cause)
		return 0;

	reap(child, 0);
	return pr_err("cannot run %s: %s", child->name, strerror(cause));
}

void child_forward(const struct child *child, int signal)
{
	if (child->shepherd)
		kill(child->shepherd, signal);
}

bool child_reap(struct child *child)
{
	return reap(child, WNOHANG);
}

void child_cancel(struct child *child)
{
	if (!child->shepherd || child->gate < 0)
		return;
	close(child->gate);
	close(child->exec_error);
	reap(child, 0);
}
