// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <unistd.h>

#include "record/signals.h"
#include "util/error.h"

int signals_capture(int also, sigset_t *old_mask)
{
	struct sigaction hangup;
	sigset_t signals;
	int fd;

	sigemptyset(&signals);
	sigaddset(&signals, also);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGQUIT);
	sigaddset(&signals, SIGTERM);
	/* A blocked signal arrives even if it is ignored, which would undo nohup. */
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaddset(&signals, SIGHUP);
	fd = signalfd(-1, &signals, SFD_CLOEXEC);
	if (fd < 0)
		die("cannot wait for signals: %m");

	/* With these blocked, write() fails instead. */
	sigaddset(&signals, SIGPIPE);
	sigaddset(&signals, SIGXFSZ);
	sigprocmask(SIG_BLOCK, &signals, old_mask);
	signal(also, SIG_DFL);
	return fd;
}

struct signalfd_siginfo signals_next(int fd)
{
	struct signalfd_siginfo info;

	if (TEMP_FAILURE_RETRY(read(fd, &info, sizeof(info))) != sizeof(info))
		die("cannot wait for signals: %m");
	return info;
}
