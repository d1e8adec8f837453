// SPDX-License-Identifier: GPL-2.0
/*
 * life waits: compute for 1 s, sleep for 2, and wait 1 s for a mutex and 1 s for a pipe.
 * life hangs: say "ready", and have one thread and a pool of eight wait for good.
 * life bursts: compute for 20 s, of which 300 ms from the eighth on are in another function.
 */
#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#define POOL_SIZE 8

/* Each stays a frame of its own, and is not merged with a twin. */
#define PHASE(name, work)					\
	static __attribute__((noinline)) void name(void)	\
	{							\
		work;						\
		asm volatile("# " #name);			\
	}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t barrier;
static int ends[2];

static long milliseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static inline __attribute__((always_inline)) void spin(long length)
{
	for (long end = milliseconds() + length; milliseconds() < end;)
		for (int turns = 0; turns < 100000; turns++)
			asm volatile("");
}

static void transfer(ssize_t bytes)
{
	if (bytes != 1)
		err(EXIT_FAILURE, "pipe");
}

PHASE(compute, spin(1000))
PHASE(doze, sleep(2))
PHASE(take_mutex, pthread_mutex_lock(&mutex))
PHASE(read_pipe, transfer(read(ends[0], &(char){0}, 1)))
PHASE(await_job, pause())
PHASE(hang, pause())
PHASE(before, spin(8000))
PHASE(burst, spin(300))
PHASE(after, spin(11700))

static void *release(void *unused)
{
	prctl(PR_SET_NAME, "releaser");
	pthread_mutex_lock(&mutex);
	pthread_barrier_wait(&barrier);
	pthread_barrier_wait(&barrier);
	sleep(1);
	pthread_mutex_unlock(&mutex);
	sleep(1);
	transfer(write(ends[1], "", 1));
	return NULL;
}

static void *serve(void *unused)
{
	prctl(PR_SET_NAME, "pool");
	pthread_barrier_wait(&barrier);
	await_job();
	return NULL;
}

static void start_threads(unsigned int count, void *(*run)(void *))
{
	pthread_t thread;

	pthread_barrier_init(&barrier, NULL, count + 1);
	while (count--)
		if (pthread_create(&thread, NULL, run, NULL))
			errx(EXIT_FAILURE, "cannot start a thread");
	pthread_barrier_wait(&barrier);
}

int main(int argc, char **argv)
{
	if (argc != 2 || pipe(ends))
		errx(EXIT_FAILURE, "usage: life waits|hangs|bursts");
	if (!strcmp(argv[1], "waits")) {
		start_threads(1, release);
		compute();
		doze();
		pthread_barrier_wait(&barrier);
		take_mutex();
		read_pipe();
	} else if (!strcmp(argv[1], "hangs")) {
		start_threads(POOL_SIZE, serve);
		puts("ready");
		fflush(stdout);
		hang();
	} else {
		before();
		burst();
		after();
	}
	return 0;
}
