// SPDX-License-Identifier: GPL-2.0
/* Sessions coming and going, while CPUs, the mount and the module do too. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "stress.h"

#define PROCESSES	8
#define CPU1		"/sys/devices/system/cpu/cpu1/online"

static void must(int error, const char *what)
{
	if (error)
		errx(EXIT_FAILURE, "%s: %s", what, strerror(error));
}

/* Returns a descriptor that keeps oprofilefs mounted, or at least alive. */
static int reach_instances(void)
{
	int instances;

	while ((instances = open(OPROFILEFS "/instances", O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0)
		usleep(10000);
	return instances;
}

static void sample_and_read(const char *session)
{
	char *enable = format("%s/enable", session);

	must(try_set(format("%s/cpu_buffer_size", session), "256"), "cpu_buffer_size");
	must(try_set(format("%s/backtrace_depth", session), random() % 2 ? "16" : "0"), "depth");
	must(try_set(format("%s/counters/0/event", session), "page-faults:1"), "event");
	/* Cycles, while a counter is free. */
	if (random() % 2)
		must(try_set(format("%s/counters/0/event", session), "none"), "event");
	must(try_set(format("%s/counters/0/frequency", session), "100"), "frequency");
	must(try_set(enable, "1"), "enable");
	fault_pages(10);
	must(try_read(format("%s/%s", session, random() % 2 ? "stacks" : "summary")), "reading");
}

static void named_round(int instances)
{
	char *session = format("/proc/self/fd/%d/s%d", instances, getpid());

	must(mkdir(session, 0755) ? errno : 0, "mkdir");
	sample_and_read(session);
	must(try_set(format("%s/enable", session), "0"), "disable");
	must(rmdir(session) ? errno : 0, "rmdir");
}

/* It is left running, for the close to stop. */
static void private_round(int instances)
{
	int keeper = openat(instances, "new", O_RDONLY | O_CLOEXEC);
	char name[64] = "";

	must(keeper < 0 || read(keeper, name, sizeof(name) - 1) < 0 ? errno : 0, "new");
	name[strcspn(name, "\n")] = '\0';
	sample_and_read(format("/proc/self/fd/%d/%s", instances, name));
	close(keeper);
}

/* All of them want this one, so any step may be refused. */
static void contested_round(int instances)
{
	char *session = format("/proc/self/fd/%d/contested", instances);

	mkdir(session, 0755);
	try_read(format("%s/status", session));
	rmdir(session);
}

static void session_round(void)
{
	int instances = reach_instances();

	named_round(instances);
	if (random() % 4 == 0)
		private_round(instances);
	contested_round(instances);
	close(instances);
}

static void disturb(int stop)
{
	char byte;

	/* The round is finished, so that CPU 1 and the mount are back. */
	while (read(stop, &byte, 1) < 0) {
		try_set(CPU1, "0");
		umount2(OPROFILEFS, random() % 2 ? MNT_DETACH : 0);
		syscall(SYS_delete_module, "oprof", O_NONBLOCK);
		if (access("/sys/kernel/oprof", F_OK))
			shell("modprobe oprof");
		if (access(OPROFILEFS "/enable", F_OK))
			must(mount("nodev", OPROFILEFS, "oprofilefs", 0, NULL) ? errno : 0, "mount");
		try_set(CPU1, "1");
		usleep(random() % 500000);
	}
	_exit(0);
}

void session_storms(void)
{
	unsigned int rounds = stress_setting("STRESS_ROUNDS", 40);
	pid_t disturber;
	int finish[2];

	/* At its highest rate the root would leave eight others no time. */
	stop();
	set("buffer_size", "4096");
	must(pipe2(finish, O_NONBLOCK) ? errno : 0, "pipe");
	disturber = fork_named("disturber");
	if (!disturber) {
		close(finish[1]);
		disturb(finish[0]);
	}
	storm(PROCESSES, (rounds + PROCESSES - 1) / PROCESSES, session_round);
	close(finish[1]);
	wait_for(disturber);
	printf("# at least %u rounds of mkdir, enable, read and rmdir\n", rounds);

	try_rmdir("contested");
	if (strcmp(list_sessions(), "new"))
		errx(EXIT_FAILURE, "instances/ has: %s", list_sessions());

	/* Unloading must end a session that is still running. */
	must(try_mkdir("left"), "mkdir");
	sample_and_read(OPROFILEFS "/instances/left");
	shell("umount " OPROFILEFS "; rmmod oprof; modprobe oprof");
	shell("mount -t oprofilefs nodev " OPROFILEFS);
	choose_every_source();
	start();
}
