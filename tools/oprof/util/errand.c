// SPDX-License-Identifier: GPL-2.0
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util/alloc.h"
#include "util/clock.h"
#include "util/errand.h"
#include "util/error.h"

#define STUCK_AFTER	(5 * NSEC_PER_SEC)
/* A burst of errands is paced, but for no longer than this each. */
#define PACE_TIME	(250 * NSEC_PER_MSEC)
#define PACE_COUNT	32
#define RUNNING_MAX	1024
#define STACK_SIZE	(256 << 10)

/* The stack is ours, since glibc would keep the dirty pages of the greatest burst for good. */
struct thread {
	pthread_t id;
	char *stack;
};

struct errand {
	struct errand *next;
	struct thread thread;
	char *purpose;
	void (*run)(void *data);
	void *data;
	u64 progressed_at;
	bool has_ended;
	bool is_put;
	bool is_given_up;
};

/* The lock guards every errand. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t one_ended = PTHREAD_COND_INITIALIZER;
static struct errand *running;
static u32 nr_running;
/* Each thread that ends clears up after the one before. */
static struct thread last_ended;
static __thread struct errand *current;

/* Returns false once @deadline has passed. */
static bool wait_for_an_end(u64 deadline)
{
	struct timespec until = { (time_t)(deadline / NSEC_PER_SEC), (long)(deadline % NSEC_PER_SEC) };

	return deadline > clock_ns(CLOCK_MONOTONIC) &&
	       !pthread_cond_clockwait(&one_ended, &lock, CLOCK_MONOTONIC, &until);
}

/* How many have begun or made progress in the last @span. */
static u32 count_moving(u64 span)
{
	u64 now = clock_ns(CLOCK_MONOTONIC);
	u32 count = 0;

	for (const struct errand *errand = running; errand; errand = errand->next)
		count += errand->progressed_at + span > now;
	return count;
}

static void free_if_unused(struct errand *errand)
{
	if (errand->has_ended && errand->is_put) {
		free(errand->purpose);
		free(errand);
	}
}

static void *run_errand(void *data)
{
	struct errand *errand = data, **link = &running;
	struct thread earlier;

	current = errand;
	errand->run(errand->data);

	pthread_mutex_lock(&lock);
	while (*link != errand)
		link = &(*link)->next;
	*link = errand->next;
	nr_running--;
	earlier = last_ended;
	last_ended = errand->thread;
	errand->has_ended = true;
	free_if_unused(errand);
	pthread_cond_broadcast(&one_ended);
	pthread_mutex_unlock(&lock);

	if (earlier.stack && !pthread_join(earlier.id, NULL))
		munmap(earlier.stack, STACK_SIZE);
	return NULL;
}

/* Signals are left to the main thread. */
static bool start_thread(struct errand *errand)
{
	char *stack = mmap(NULL, STACK_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
	size_t guard = getpagesize();
	pthread_attr_t attributes;
	sigset_t all, earlier;
	int error;

	if (stack == MAP_FAILED)
		return false;
	errand->thread.stack = stack;
	pthread_attr_init(&attributes);
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &earlier);
	error = mprotect(stack + guard, STACK_SIZE - guard, PROT_READ | PROT_WRITE) ?:
		pthread_attr_setstack(&attributes, stack + guard, STACK_SIZE - guard) ?:
		pthread_create(&errand->thread.id, &attributes, run_errand, errand);
	pthread_sigmask(SIG_SETMASK, &earlier, NULL);
	pthread_attr_destroy(&attributes);
	if (error)
		munmap(stack, STACK_SIZE);
	return !error;
}

struct errand *errand_start(char *purpose, void (*run)(void *data), void *data)
{
	u64 deadline = clock_ns(CLOCK_MONOTONIC) + PACE_TIME;
	struct errand *errand = xmalloc(sizeof(*errand));
	static bool warned;

	pthread_mutex_lock(&lock);
	while (count_moving(PACE_TIME) >= PACE_COUNT && wait_for_an_end(deadline))
		;
	*errand = (struct errand){
		.next = running,
		.purpose = purpose,
		.run = run,
		.data = data,
		.progressed_at = clock_ns(CLOCK_MONOTONIC),
	};
	if (nr_running < RUNNING_MAX && start_thread(errand)) {
		running = errand;
		nr_running++;
	} else {
		if (!warned)
			pr_warn("gave up %s, and perhaps more: no thread can be started", purpose);
		warned = true;
		free(purpose);
		free(errand);
		errand = NULL;
	}
	pthread_mutex_unlock(&lock);
	return errand;
}

bool errand_wait(struct errand *errand, u64 deadline)
{
	bool has_ended;

	pthread_mutex_lock(&lock);
	while (!errand->has_ended && wait_for_an_end(deadline))
		;
	has_ended = errand->has_ended;
	pthread_mutex_unlock(&lock);
	return has_ended;
}

void errand_put(struct errand *errand)
{
	if (!errand)
		return;
	pthread_mutex_lock(&lock);
	errand->is_put = true;
	free_if_unused(errand);
	pthread_mutex_unlock(&lock);
}

void errand_progress(void)
{
	if (!current)
		return;
	pthread_mutex_lock(&lock);
	current->progressed_at = clock_ns(CLOCK_MONOTONIC);
	pthread_mutex_unlock(&lock);
}

void errands_finish(void)
{
	const char *example = NULL;
	u32 stuck = 0;

	pthread_mutex_lock(&lock);
	while (count_moving(STUCK_AFTER))
		wait_for_an_end(clock_ns(CLOCK_MONOTONIC) + PACE_TIME);

	for (struct errand *errand = running; errand; errand = errand->next) {
		if (errand->is_given_up)
			continue;
		errand->is_given_up = true;
		example = errand->purpose;
		stuck++;
	}
	if (stuck)
		pr_warn("gave up %s%s: a filesystem does not answer", example,
			stuck > 1 ? ", and more" : "");
	pthread_mutex_unlock(&lock);
}
