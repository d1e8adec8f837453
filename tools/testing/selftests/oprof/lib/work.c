// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "code.h"
#include "oprofilefs.h"
#include "work.h"

#define CALIBRATION_TURNS	200000
#define CALIBRATION_TRIES	20
#define STEP_MS			20

/* Not through the vDSO: a test's user samples are to be in the code that it chose. */
double now_seconds(void)
{
	struct timespec now;

	syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

unsigned long turns_per_ms(void)
{
	static unsigned long fastest;

	for (int tries = fastest ? 0 : CALIBRATION_TRIES; tries; tries--) {
		double begin = now_seconds();
		unsigned long speed;

		spin(CALIBRATION_TURNS);
		speed = (unsigned long)(CALIBRATION_TURNS / 1e3 / (now_seconds() - begin));
		if (speed > fastest)
			fastest = speed;
	}
	return fastest;
}

void repeat_for_samples(uint64_t samples, void (*step)(void *arg), void *arg)
{
	int cpu = sched_getcpu();
	char *received = format("stats/cpu%d/sample_received", cpu);
	double asked;
	uint64_t goal;

	pin_to_cpu(cpu);
	asked = now_seconds();
	goal = get_number(received) + samples;
	do {
		/* On a debug kernel the asking is slow, and must not get most of the samples. */
		double until = now_seconds() + 3 * (now_seconds() - asked);

		do
			step(arg);
		while (now_seconds() < until);
		asked = now_seconds();
	} while (get_number(received) < goal);
	free(received);
}

static void spin_step(void *function)
{
	((spin_fn)function)(STEP_MS * turns_per_ms());
}

void spin_for_samples(uint64_t samples)
{
	repeat_for_samples(samples, spin_step, spin);
}

void spin_slot_for_samples(void *mapping, unsigned int slot, uint64_t samples)
{
	repeat_for_samples(samples, spin_step, slot_function(mapping, slot));
}

static void wide_step(void *mapping)
{
	static unsigned int slot;

	for (int i = 0; i < 5 * STEP_MS; i++)
		slot_function(mapping, slot++ % WIDE_SLOTS)(turns_per_ms() / 5);
}

void spin_widely_for_samples(void *mapping, uint64_t samples)
{
	repeat_for_samples(samples, wide_step, mapping);
}

static void read_step(void *fd)
{
	static char buffer[1 << 20];

	for (int i = 0; i < 8; i++)
		if (read(*(int *)fd, buffer, sizeof(buffer)) < 0)
			err(EXIT_FAILURE, "/dev/zero");
}

void read_zeroes_for_samples(uint64_t samples)
{
	int fd = open_file("/dev/zero", O_RDONLY);

	repeat_for_samples(samples, read_step, &fd);
	close(fd);
}

static void module_step(void *parameter)
{
	set_number(parameter, STEP_MS * turns_per_ms());
}

void spin_in_module_for_samples(const char *module, uint64_t samples)
{
	repeat_for_samples(samples, module_step, format("/sys/module/%s/parameters/turns", module));
}

void fault_pages(unsigned int pages)
{
	size_t page = getpagesize(), size = pages * page;
	char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		err(EXIT_FAILURE, "mmap");
	madvise(memory, size, MADV_NOHUGEPAGE);
	for (size_t at = 0; at < size; at += page)
		memory[at] = 1;
	munmap(memory, size);
}

int online_cpus(void)
{
	return (int)sysconf(_SC_NPROCESSORS_ONLN);
}

void pin_to_cpu(int cpu)
{
	cpu_set_t only;

	CPU_ZERO(&only);
	CPU_SET(cpu, &only);
	if (sched_setaffinity(0, sizeof(only), &only))
		err(EXIT_FAILURE, "moving to CPU %d", cpu);
}

void set_command(const char *name)
{
	if (prctl(PR_SET_NAME, name))
		err(EXIT_FAILURE, "PR_SET_NAME");
}

void keep_capabilities(uint64_t mask)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[2];

	if (syscall(SYS_capget, &header, sets))
		err(EXIT_FAILURE, "capget");
	sets[0].effective = sets[0].permitted & (uint32_t)mask;
	sets[1].effective = sets[1].permitted & (uint32_t)(mask >> 32);
	if (syscall(SYS_capset, &header, sets))
		err(EXIT_FAILURE, "capset");
}

pid_t fork_named(const char *name)
{
	pid_t pid = fork();

	if (pid < 0)
		err(EXIT_FAILURE, "fork");
	if (!pid) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		set_command(name);
	}
	return pid;
}

void wait_for(pid_t pid)
{
	int status;

	if (waitpid(pid, &status, 0) != pid)
		err(EXIT_FAILURE, "waitpid");
	if (status)
		errx(EXIT_FAILURE, "a child ended with status %#x", status);
}

void end_child(pid_t pid)
{
	kill(pid, SIGKILL);
	waitpid(pid, NULL, 0);
}

void shell(const char *command)
{
	pid_t pid = fork_named("sh");

	if (!pid) {
		execlp("sh", "sh", "-ec", command, NULL);
		err(EXIT_FAILURE, "sh");
	}
	wait_for(pid);
}

void load_module(const char *name)
{
	shell(format("[ -d /sys/module/%s ] || modprobe %s", name, name));
}

void unload_module(const char *name)
{
	shell(format("rmmod %s", name));
}

bool kernel_at_least(int major, int minor)
{
	struct utsname system;
	long running;
	char *rest;

	uname(&system);
	running = strtol(system.release, &rest, 10);
	return running != major ? running > major : strtol(rest + 1, NULL, 10) >= minor;
}
