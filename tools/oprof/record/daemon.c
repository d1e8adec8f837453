// SPDX-License-Identifier: GPL-2.0
/*
 * A request is a queued signal whose value says what to do, and the answer is
 * another whose value is 0 or -1. The kernel thus decides who may ask, and no
 * socket or pid file can go stale. Messages go to a log, which the asker relays.
 */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "control/driver.h"
#include "control/session.h"
#include "record/daemon.h"
#include "record/job.h"
#include "record/signals.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/file.h"

#define DAEMON_NAME	"oprofd"
#define DAEMON_SIGNAL	SIGRTMIN
#define LOG_MAX		(1 << 20)

static int send_value(pid_t pid, int value)
{
	return sigqueue(pid, DAEMON_SIGNAL, (union sigval){ .sival_int = value });
}

static void answer(pid_t asker, int result)
{
	if (asker > 0)
		send_value(asker, result);
}

static int carry_out(struct job *job, enum daemon_request request)
{
	switch (request) {
	case DAEMON_START:
		return job_start(job);
	case DAEMON_PAUSE:
		return job_stop(job);
	case DAEMON_DUMP:
		return job_dump(job);
	case DAEMON_RESTART:
		return job_restart(job);
	default:
		return pr_err("unknown request %d", request);
	}
}

/* Returns whoever is waiting for the daemon to end, or 0. */
static pid_t serve(struct job *job, int signals)
{
	for (;;) {
		enum job_event event = job_run(job, signals, 0);
		struct signalfd_siginfo info;
		int err;

		if (event == JOB_STOPPED && (!job_dump(job) || !job_has_failed(job)))
			continue;
		if (event != JOB_READABLE)
			return 0;

		info = signals_next(signals);
		if ((int)info.ssi_signo != DAEMON_SIGNAL)
			return 0;
		if (info.ssi_int == DAEMON_EXIT)
			return (pid_t)info.ssi_pid;
		err = carry_out(job, info.ssi_int);
		if (job_has_failed(job))
			return 0;
		answer((pid_t)info.ssi_pid, err);
	}
}

/* Only root can write in /run. */
static const char *log_path(void)
{
	static char path[sizeof("/tmp/oprofd-4294967295.log")] = "/run/oprofd.log";

	if (geteuid())
		snprintf(path, sizeof(path), "/tmp/oprofd-%u.log", geteuid());
	return path;
}

/* Let go of the caller's terminal, pipes and working directory. */
static int detach(void)
{
	int null = open("/dev/null", O_RDWR), log;

	mkdir("/run", 0755);
	unlink(log_path());
	log = open(log_path(), O_WRONLY | O_CREAT | O_EXCL | O_APPEND, 0600);
	if (null < 0 || log < 0 || chdir("/"))
		return pr_err("cannot open %s: %m", null < 0 ? "/dev/null" : log_path());
	dup2(null, STDIN_FILENO);
	dup2(null, STDOUT_FILENO);
	dup2(log, STDERR_FILENO);
	close(null);
	close(log);
	return 0;
}

static __noreturn void run_daemon(struct plan plan, bool paused, pid_t launcher)
{
	struct job *job;
	int signals, err;
	pid_t asker;

	setsid();
	prctl(PR_SET_NAME, DAEMON_NAME);
	syscall(SYS_close_range, STDERR_FILENO + 1, ~0U, 0);
	signals = signals_capture(DAEMON_SIGNAL, NULL);

	/* That is where daemon_find() looks. */
	plan.sampling.instance = SESSION_ROOT;
	job = job_open(&plan);
	if (!job)
		_exit(EXIT_FAILURE);
	if ((!paused && job_start(job)) || job_commit(job) ||
	    job_save(job) || detach()) {
		job_close(job);
		_exit(EXIT_FAILURE);
	}
	answer(launcher, 0);

	asker = serve(job, signals);
	err = job_close(job);
	answer(asker, err);
	_exit(err ? EXIT_FAILURE : 0);
}

static int expect_answers(void)
{
	sigset_t signals;
	int fd;

	sigemptyset(&signals);
	sigaddset(&signals, DAEMON_SIGNAL);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	fd = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
	if (fd < 0)
		die("cannot wait for signals: %m");
	return fd;
}

/* A daemon that ends without answering has failed. Closes @answers. */
static int await_answer(int answers, pid_t daemon, bool until_gone)
{
	struct pollfd fds[] = {
		{ .fd = (int)syscall(SYS_pidfd_open, daemon, 0), .events = POLLIN },
		{ .fd = until_gone ? -1 : answers, .events = POLLIN },
	};
	struct signalfd_siginfo info;
	int result = -1;

	if (fds[0].fd >= 0) {
		TEMP_FAILURE_RETRY(poll(fds, ARRAY_SIZE(fds), -1));
		close(fds[0].fd);
	}
	if (read(answers, &info, sizeof(info)) == sizeof(info))
		result = info.ssi_int;
	close(answers);
	return result;
}

int daemon_launch(const struct plan *plan, bool paused)
{
	int answers = expect_answers();
	pid_t launcher = getpid(), daemon;

	fflush(stdout);
	daemon = fork();
	if (daemon < 0)
		return pr_err("cannot start the background recorder: %m");
	if (!daemon)
		run_daemon(*plan, paused, launcher);
	return await_answer(answers, daemon, false);
}

pid_t daemon_find(void)
{
	char *reader, *name;
	pid_t pid = 0;
	int fs;

	if (!driver_is_loaded())
		return 0;
	fs = driver_open();
	if (fs < 0)
		return -1;
	reader = driver_status(fs, "reader");
	close(fs);

	name = reader ? strchr(reader, ' ') : NULL;
	if (name && strstr(name, DAEMON_NAME))
		pid = (pid_t)strtol(reader, NULL, 10);
	free(reader);
	return pid;
}

/* Returns whether there was anything. */
static bool relay_log(int log)
{
	size_t size = 0;
	char *text = log < 0 ? NULL : read_fd(log, LOG_MAX, &size);

	if (text)
		fputs(text, stderr);
	free(text);
	return size;
}

int daemon_ask(pid_t daemon, enum daemon_request request)
{
	int log = open(log_path(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	int answers = expect_answers(), err;

	if (log >= 0)
		lseek(log, 0, SEEK_END);
	if (send_value(daemon, request)) {
		err = pr_err("cannot reach the background recorder, process %d: %m", daemon);
		close(answers);
	} else {
		err = await_answer(answers, daemon, request == DAEMON_EXIT);
		if (!relay_log(log) && err)
			pr_err("the background recorder has ended unexpectedly; see %s", log_path());
	}
	if (log >= 0)
		close(log);
	return err;
}
