// SPDX-License-Identifier: GPL-2.0
/*
 * meter FILE COMMAND...: run the command, and write to FILE for how many
 * nanoseconds the machine's CPUs were busy and how far its use of memory rose, in
 * KiB. Files in RAM do not count as memory.
 *
 * A hardware counter would not do: the PMU is stopped while a sample is handled.
 */
#include <err.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysinfo.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define POLL_NS 20000000

static FILE *open_or_die(const char *path, const char *mode)
{
	FILE *file = fopen(path, mode);

	if (!file)
		err(EXIT_FAILURE, "%s", path);
	return file;
}

/* Exact, but only for the CPU that is reading it. */
static long long idle_by_timer_list(void)
{
	FILE *file = open_or_die("/proc/timer_list", "r");
	long long idle = 0;
	char line[256];

	while (fgets(line, sizeof(line), file))
		if (strstr(line, "_sleeptime"))
			idle += strtoll(strchr(line, ':') + 1, NULL, 10);
	fclose(file);
	return idle;
}

/* Of all CPUs, to the nearest 10 ms. */
static long long idle_by_uptime(void)
{
	FILE *file = open_or_die("/proc/uptime", "r");
	char line[64];

	if (!fgets(line, sizeof(line), file))
		err(EXIT_FAILURE, "/proc/uptime");
	fclose(file);
	return (long long)(strtod(strchr(line, ' '), NULL) * 1e9);
}

static long long busy_ns(void)
{
	long long idle = get_nprocs() == 1 ? idle_by_timer_list() : 0;
	struct timespec now;

	if (!idle)
		idle = idle_by_uptime();
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (now.tv_sec * 1000000000LL + now.tv_nsec) * get_nprocs() - idle;
}

static long long used_kib(void)
{
	struct sysinfo info;

	sysinfo(&info);
	return (long long)(info.totalram - info.freeram - info.sharedram) * info.mem_unit / 1024;
}

static void wake_up(int signal)
{
}

/* Returns the most memory that was in use. SIGCHLD cuts the last sleep short. */
static long long watch(pid_t pid, const char *name)
{
	const struct timespec interval = { .tv_nsec = POLL_NS };
	long long peak = 0;
	int status;

	do {
		long long used = used_kib();

		if (used > peak)
			peak = used;
		nanosleep(&interval, NULL);
	} while (!waitpid(pid, &status, WNOHANG));
	if (status)
		errx(EXIT_FAILURE, "%s ended with status %#x", name, status);
	return peak;
}

int main(int argc, char **argv)
{
	long long before, peak, busy;
	FILE *result;
	pid_t pid;

	if (argc < 3)
		errx(EXIT_FAILURE, "usage: meter FILE COMMAND...");
	signal(SIGCHLD, wake_up);
	before = used_kib();
	busy = busy_ns();
	if (posix_spawnp(&pid, argv[2], NULL, NULL, argv + 2, environ))
		errx(EXIT_FAILURE, "cannot run %s", argv[2]);
	peak = watch(pid, argv[2]);
	busy = busy_ns() - busy;

	result = open_or_die(argv[1], "w");
	if (fprintf(result, "%lld %lld\n", busy, peak - before) < 0 || fclose(result))
		err(EXIT_FAILURE, "%s", argv[1]);
	return EXIT_SUCCESS;
}
