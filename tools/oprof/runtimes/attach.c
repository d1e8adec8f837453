// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <grp.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtimes/attach.h"
#include "runtimes/helper.h"
#include "runtimes/runtime.h"
#include "util/clock.h"
#include "util/errand.h"
#include "util/process.h"

#define TIME_LIMIT	(20 * NSEC_PER_SEC)
/* For the child to clear up in, before it is killed. */
#define GRACE		(2 * NSEC_PER_SEC)
#define RETRY_MS	50

/* The child's exit status. */
enum outcome { ATTACHED, NO_CHILD, NO_ACCESS, NO_FILE, DEAF, IMPOSTOR, NO_ANSWER, REFUSED };

static const char *const reasons[] = {
	[NO_CHILD] = "no process can be started",
	[NO_ACCESS] = "that needs root, or the JVM's own user and root directory",
	[NO_FILE] = "its /tmp cannot be written",
	[DEAF] = "it does not listen for agents",
	[IMPOSTOR] = "another process has its socket",
	[NO_ANSWER] = "it did not answer within 20 seconds",
	[REFUSED] = "it could not load the agent; its /tmp may be full, or mounted noexec",
};

struct target {
	u32 pid, ns_pid;
	uid_t uid;
	gid_t gid;
	bool catches_quit, will_listen;
	int pidfd;
	u64 deadline;
};

static int ms_left(u64 deadline)
{
	u64 now = clock_ns(CLOCK_MONOTONIC);

	return deadline > now ? (int)((deadline - now) / NSEC_PER_MSEC) : 0;
}

/* From here on, no link can lead anywhere that the JVM could not go itself. */
static int become(const struct target *target)
{
	struct stat own, its;
	char root[32];

	snprintf(root, sizeof(root), "/proc/%u/root", target->pid);
	if (stat("/", &own) || chdir(root) || stat(".", &its))
		return -1;
	if (chroot(".") && (own.st_dev != its.st_dev || own.st_ino != its.st_ino))
		return -1;
	if (!geteuid() && setgroups(0, NULL))
		return -1;
	return setresgid(target->gid, target->gid, target->gid) ?:
	       setresuid(target->uid, target->uid, target->uid);
}

static bool try_to_connect(const struct target *target, int connection)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };

	snprintf(address.sun_path, sizeof(address.sun_path), "/tmp/.java_pid%u", target->ns_pid);
	return !connect(connection, (struct sockaddr *)&address, sizeof(address));
}

static enum outcome await_listener(const struct target *target, int connection)
{
	struct pollfd end = { .fd = target->pidfd, .events = POLLIN };

	while (ms_left(target->deadline) && !poll(&end, 1, RETRY_MS))
		if (try_to_connect(target, connection))
			return ATTACHED;
	return NO_ANSWER;
}

/* With this file in place, SIGQUIT makes it listen, where otherwise it prints its threads. */
static enum outcome wake(const struct target *target, int connection)
{
	enum outcome outcome = NO_ACCESS;
	char trigger[32];
	int fd;

	if (!target->catches_quit)
		return DEAF;
	snprintf(trigger, sizeof(trigger), "/tmp/.attach_pid%u", target->ns_pid);
	fd = open(trigger, O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK, 0600);
	if (fd < 0)
		return NO_FILE;
	close(fd);
	if (!syscall(SYS_pidfd_send_signal, target->pidfd, SIGQUIT, NULL, 0))
		outcome = await_listener(target, connection);
	unlink(trigger);
	return outcome;
}

/* The answer is the command's status and then the agent's, which not every version labels. */
static enum outcome ask_to_load(const struct target *target, int connection, const char *path)
{
	struct pollfd readable = { .fd = connection, .events = POLLIN };
	char text[128];
	ssize_t got, size = snprintf(text, sizeof(text), "1%cload%c%s%ctrue%c", 0, 0, path, 0, 0) + 1;

	if (send(connection, text, size, MSG_NOSIGNAL) != size)
		return NO_ANSWER;
	for (size = 0, got = 1; got > 0 && size < (ssize_t)sizeof(text) - 1; size += max(got, 0)) {
		if (poll(&readable, 1, ms_left(target->deadline)) != 1)
			return NO_ANSWER;
		got = read(connection, text + size, sizeof(text) - 1 - size);
	}
	text[size] = '\0';
	return !strcmp(text, "0\nreturn code: 0\n") || !strcmp(text, "0\n0\n") ? ATTACHED : REFUSED;
}

static enum outcome attach(const struct target *target)
{
	enum outcome outcome = ATTACHED;
	char path[HELPER_PATH_SIZE];
	socklen_t size = sizeof(struct ucred);
	struct ucred peer;
	int connection;

	/* The JVM's user is to have nothing of ours. */
	syscall(SYS_close_range, 0, target->pidfd - 1, 0);
	syscall(SYS_close_range, target->pidfd + 1, ~0U, 0);
	if (become(target))
		return NO_ACCESS;
	connection = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0);
	if (connection < 0)
		return NO_ACCESS;
	if (!try_to_connect(target, connection))
		outcome = target->will_listen ? await_listener(target, connection) :
						wake(target, connection);
	if (outcome)
		return outcome;
	if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) || (u32)peer.pid != target->pid)
		return IMPOSTOR;
	if (helper_write(HELPER_JVM_AGENT, path))
		return NO_FILE;
	outcome = ask_to_load(target, connection, path);
	unlink(path);
	return outcome;
}

/* One that is stuck in the JVM's filesystem is not waited for. */
static enum outcome await_child(pid_t child, u64 deadline)
{
	int status;

	while (waitpid(child, &status, WNOHANG) != child) {
		if (!ms_left(deadline)) {
			kill(child, SIGKILL);
			return NO_ANSWER;
		}
		poll(NULL, 0, RETRY_MS);
		errand_progress();
	}
	return WIFEXITED(status) && WEXITSTATUS(status) <= REFUSED ? WEXITSTATUS(status) : NO_ANSWER;
}

const char *attach_agent(u32 pid, bool will_listen)
{
	struct target target = { .pid = pid, .deadline = clock_ns(CLOCK_MONOTONIC) + TIME_LIMIT };
	enum outcome outcome = DEAF;
	pid_t child;

	if (!helper_exists(HELPER_JVM_AGENT))
		return NO_AGENT;
	target.pidfd = (int)syscall(SYS_pidfd_open, pid, 0);
	if (target.pidfd < 0)
		return "there is no such process";
	if (runtime_of_process(pid) != RUNTIME_JVM) {
		close(target.pidfd);
		return "it is no JVM, or not one that you may look into";
	}
	target.ns_pid = process_status(pid, "NSpid", 10) ?: pid;
	target.uid = process_status(pid, "Uid", 10);
	target.gid = process_status(pid, "Gid", 10);
	target.will_listen = will_listen;
	target.catches_quit = process_status(pid, "SigCgt", 16) & 1 << (SIGQUIT - 1);

	if (!process_has_word(pid, "cmdline", "-XX:+DisableAttachMechanism")) {
		child = fork();
		if (!child)
			_exit(attach(&target));
		outcome = child < 0 ? NO_CHILD : await_child(child, target.deadline + GRACE);
	}
	close(target.pidfd);
	return reasons[outcome];
}
