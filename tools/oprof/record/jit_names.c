// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include "record/jit_names.h"
#include "runtimes/setup.h"
#include "symbols/keep_jit.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/errand.h"

/* Enough for the names to be on disk before their samples, as a rule. */
#define SAVE_PATIENCE	(200 * NSEC_PER_MSEC)
#define QUEUE_MAX	16
/* A few samples come with the update after the one that should have had them. */
#define STRAGGLING	NSEC_PER_SEC

struct jit_process {
	struct jit_process *next;
	u32 pid;
	struct jit_keeper *keeper;
	struct errand *errand;		/* if this save has started one */
	u64 *addresses;			/* for the next request */
	size_t nr_addresses;
	u64 since;			/* none of them was sampled before this */

	/* The lock guards the rest. */
	struct jit_request queue[QUEUE_MAX];
	u32 asked, served;
	bool is_over;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void drop_request(const struct jit_request *request)
{
	if (request->dir >= 0)
		close(request->dir);
	free(request->addresses);
}

static void serve(void *data)
{
	struct jit_process *process = data;
	bool has_more;

	if (!process->served)
		setup_notice(process->pid);
	do {
		const struct jit_request *request = &process->queue[process->served % QUEUE_MAX];
		bool goes_on = jit_keeper_serve(process->keeper, request);

		drop_request(request);
		errand_progress();
		pthread_mutex_lock(&lock);
		process->is_over = !goes_on;
		has_more = ++process->served != process->asked;
		pthread_mutex_unlock(&lock);
	} while (has_more);
}

/* With the queue full or no descriptor left, the addresses wait for the next request. */
static struct errand *ask(struct jit_process *process, struct jit_request request)
{
	struct errand *errand;
	u32 ahead;

	pthread_mutex_lock(&lock);
	ahead = process->asked - process->served;
	if (ahead < QUEUE_MAX) {
		if (request.dir >= 0) {
			request.addresses = process->addresses;
			request.nr_addresses = process->nr_addresses;
			request.period.since = process->addresses ? process->since : request.period.since;
			process->addresses = NULL;
			process->nr_addresses = 0;
		}
		process->queue[process->asked++ % QUEUE_MAX] = request;
	}
	pthread_mutex_unlock(&lock);
	if (ahead == QUEUE_MAX)
		drop_request(&request);
	if (ahead)
		return NULL;

	errand = errand_start(xasprintf("reading the JIT names of process %u", process->pid), serve,
			      process);
	if (!errand) {
		process->asked--;
		process->addresses = request.addresses ?: process->addresses;
		process->nr_addresses += request.nr_addresses;
		request.addresses = NULL;
		drop_request(&request);
	}
	return errand;
}

static struct jit_process *process_of(struct jit_names *names, const struct profile_image *image)
{
	struct jit_process *process;

	for (process = names->processes; process; process = process->next)
		if (process->pid == image->pid)
			return process;

	process = xcalloc(1, sizeof(*process));
	process->pid = image->pid;
	process->keeper = jit_keeper_new(image->pid, image->ns_pid);
	process->next = names->processes;
	names->processes = process;
	return process;
}

void jit_names_watch(struct jit_names *names, const struct profile_image *image)
{
	errand_put(ask(process_of(names, image), (struct jit_request){ .dir = -1 }));
}

/* By place: how often it is in a sample. To be freed. */
static u64 *count_places(const struct profile *profile)
{
	u64 *counts = xcalloc(profile->nr_places + 1, sizeof(*counts));

	for (u32 i = 0; i < profile->nr_stacks; i++) {
		const struct profile_stack *stack = &profile->stacks[i];

		for (u32 j = 0; j < stack->depth; j++)
			counts[profile_frames(profile, stack)[j]] += stack->samples;
	}
	return counts;
}

static void set_counts(struct jit_names *names, u64 *counts, u32 nr_counts)
{
	free(names->counts);
	names->counts = counts;
	names->nr_counts = nr_counts;
}

void jit_names_begin(struct jit_names *names, const struct profile *named, u64 since)
{
	names->recording++;
	names->since = since;
	set_counts(names, named ? count_places(named) : NULL, named ? named->nr_places : 0);
}

static bool has_anonymous_code(const struct profile *profile)
{
	for (u32 i = 0; i < profile->nr_images; i++)
		if (profile->images[i].kind == OPROF_IMAGE_ANON)
			return true;
	return false;
}

static void gather_addresses(struct jit_names *names, const struct profile *profile, u64 since)
{
	struct jit_process **by_image = xcalloc(profile->nr_images, sizeof(struct jit_process *));
	u64 *counts = count_places(profile);

	for (u32 i = 0; i < profile->nr_places; i++) {
		const struct profile_place *place = &profile->places[i];
		const struct profile_image *image = &profile->images[place->image];
		struct jit_process **process = &by_image[place->image];

		if (image->kind != OPROF_IMAGE_ANON || place->offset == PROFILE_NO_OFFSET ||
		    (i < names->nr_counts && counts[i] == names->counts[i]))
			continue;
		if (!*process)
			*process = process_of(names, image);
		if (!(*process)->addresses)
			(*process)->since = since;
		*array_push((*process)->addresses, (*process)->nr_addresses) = place->offset;
	}
	set_counts(names, counts, profile->nr_places);
	free(by_image);
}

static void forget_those_gone(struct jit_names *names)
{
	pthread_mutex_lock(&lock);
	for (struct jit_process **link = &names->processes, *process; (process = *link);) {
		if (!process->is_over || process->served != process->asked || process->addresses) {
			link = &process->next;
			continue;
		}
		*link = process->next;
		jit_keeper_free(process->keeper);
		free(process);
	}
	pthread_mutex_unlock(&lock);
}

void jit_names_save(struct jit_names *names, const struct profile *profile, u64 updated, int dir,
		    bool is_last)
{
	struct jit_request request = {
		.recording = names->recording,
		.period = { names->since - min(names->since, STRAGGLING), clock_ns(CLOCK_MONOTONIC) },
		.is_last = is_last,
	};
	struct jit_process *process;
	u64 deadline;

	if (has_anonymous_code(profile))
		gather_addresses(names, profile, request.period.since);
	names->since = updated;
	forget_those_gone(names);
	for (process = names->processes; process; process = process->next) {
		/* A duplicate would keep the recording locked. */
		request.dir = openat(dir, ".", O_PATH | O_CLOEXEC);
		process->errand = request.dir < 0 ? NULL : ask(process, request);
	}

	deadline = clock_ns(CLOCK_MONOTONIC) + SAVE_PATIENCE;
	for (process = names->processes; process; process = process->next) {
		if (process->errand)
			errand_wait(process->errand, deadline);
		errand_put(process->errand);
	}
}

void jit_names_end(struct jit_names *names)
{
	set_counts(names, NULL, 0);
}
