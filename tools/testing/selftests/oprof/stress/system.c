// SPDX-License-Identifier: GPL-2.0
/* The system changing under the driver. */
#include <err.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "stress.h"

#define THREADS 3

static void *exec_in_thread(void *unused)
{
	execlp("count_down", "count_down", "20000", NULL);
	err(EXIT_FAILURE, "count_down");
}

static void *spin_in_thread(void *unused)
{
	spin(~0UL);
	return NULL;
}

/* Children that exit, are killed, or exec from their first thread or another. */
static void process_round(void)
{
	long kind = random() % 4;
	pid_t pid = fork_named("short");
	pthread_t thread;

	if (pid && kind == 0) {
		usleep(random() % 2000);
		end_child(pid);
	} else if (pid) {
		wait_for(pid);
	} else if (kind == 1) {
		pthread_create(&thread, NULL, spin_in_thread, NULL);
		_exit(0);
	} else if (kind == 2) {
		pthread_create(&thread, NULL, exec_in_thread, NULL);
		spin(~0UL);
	} else {
		exec_in_thread(NULL);
	}
}

void process_storms(void)
{
	storm(3, 8, process_round);
}

/* New files each time, so that the driver often holds the last reference. */
static void *map_code(void *unused)
{
	char *path = format(SCRATCH "/code%d", gettid());

	for (int i = 0; i < 4; i++) {
		void *code;

		write_code_file(path, i);
		code = map_code_file(path, NULL);
		unlink(path);
		slot_function(code, i)(random() % 50000);
		mprotect(code, CODE_FILE_SIZE, PROT_READ);
		munmap(code, CODE_FILE_SIZE);

		code = map_many_slots(NULL, 1);
		slot_function(code, 0)(random() % 20000);
		munmap(code, SLOT_SIZE);
	}
	free(path);
	return NULL;
}

static void mapping_round(void)
{
	pthread_t threads[THREADS];

	for (int i = 0; i < THREADS; i++)
		if (pthread_create(&threads[i], NULL, map_code, NULL))
			errx(EXIT_FAILURE, "pthread_create");
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
}

void mapping_storms(void)
{
	storm(1, 2, mapping_round);
}

static void module_round(void)
{
	const char *module = random() % 2 ? "test_spin_a" : "test_spin_b";

	load_module(module);
	set(format("/sys/module/%s/parameters/turns", module), "200000");
	unload_module(module);
}

void module_storms(void)
{
	storm(1, 2, module_round);
}

void cpu_hotplug(void)
{
	for (unsigned int left = stress_setting("STRESS_HOTPLUGS", 3); left; left--) {
		set("/sys/devices/system/cpu/cpu1/online", "0");
		if (random() % 2)
			set(random() % 4 ? "dump" : "reset", "1");
		set("/sys/devices/system/cpu/cpu1/online", "1");
		usleep(random() % 2 * 20000);
	}
}

static void suspend_round(void)
{
	set("/sys/power/state", "mem");
}

/*
 * A machine that can only idle keeps its CPUs and counters, so the first step is all
 * that the driver sees. The later ones would cut 7.3's virtio ports off from QEMU.
 */
void suspend_and_resume(void)
{
	set("/sys/module/suspend/parameters/pm_test_delay", "0");
	set("/sys/power/pm_test",
	    strstr(get("/sys/power/mem_sleep"), "[deep]") ? "core" : "freezer");
	storm(1, 1, suspend_round);
	set("/sys/power/pm_test", "none");
}

static void rate_limit_round(void)
{
	limit_sample_rate(100 + random() % 2000);
	spin(10 * turns_per_ms());
}

void changing_rate_limit(void)
{
	storm(1, 4, rate_limit_round);
}

static void hog_memory(void)
{
	set("/proc/self/oom_score_adj", "1000");
	for (;;)
		if (mmap(NULL, 4 << 20, PROT_READ | PROT_WRITE,
			 MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0) == MAP_FAILED)
			raise(SIGKILL);
}

/* Until the OOM killer has taken the hog. */
static void pressure_round(void)
{
	pid_t hog = fork_named("hog");

	if (!hog)
		hog_memory();
	while (!waitpid(hog, NULL, WNOHANG)) {
		try_read("stacks");
		usleep(200000);
	}
}

void memory_pressure(void)
{
	storm(1, 1, pressure_round);
}
