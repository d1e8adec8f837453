// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "stat/counters.h"
#include "util/alloc.h"
#include "util/file.h"

#define PARANOID "/proc/sys/kernel/perf_event_paranoid"

/* As read() gives it. */
struct reading {
	u64 value;
	u64 enabled;
	u64 running;
};

struct counter {
	int fd;		/* -1 where there is nothing to count */
	struct reading latest, previous;
};

static size_t counters_per_event(const struct counters *counters)
{
	return (size_t)counters->targets.count * OPROF_PMUS_MAX;
}

static struct counter *parts_of(const struct counters *counters, u32 event, u32 target)
{
	return &counters->counters[event * counters_per_event(counters) +
				   (size_t)target * OPROF_PMUS_MAX];
}

static int open_part(const struct counted_event *event, const struct event_part *part,
		     enum scope scope, int target)
{
	bool both_modes = event->kernel && event->user;
	struct perf_event_attr attr = {
		.type = part->type,
		.size = sizeof(attr),
		.config = event->is_time && scope == SCOPE_CPUS ? PERF_COUNT_SW_CPU_CLOCK : part->config,
		.config1 = part->config1,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
		.disabled = 1,
		.inherit = scope == SCOPE_COMMAND || scope == SCOPE_PROCESSES,
		.enable_on_exec = scope == SCOPE_COMMAND,
		.exclude_user = !event->user,
		/* The clock runs in both modes regardless, and this way needs less permission. */
		.exclude_kernel = !event->kernel || event->is_time,
		.exclude_hv = !both_modes,
	};

	return (int)syscall(SYS_perf_event_open, &attr, scope == SCOPE_CPUS ? -1 : target,
			    scope == SCOPE_CPUS ? target : -1, -1, PERF_FLAG_FD_CLOEXEC);
}

static void close_event(struct counters *counters, u32 event)
{
	struct counter *counter = parts_of(counters, event, 0);

	for (size_t i = 0; i < counters_per_event(counters); i++) {
		if (counter[i].fd >= 0)
			close(counter[i].fd);
		counter[i].fd = -1;
	}
}

/* Returns an errno, and then leaves none of the event's counters open. */
static int open_on_targets(struct counters *counters, u32 position)
{
	const struct counted_event *event = &counters->events[position];
	int cause = counters->scope == SCOPE_CPUS ? ENOENT : ESRCH;

	for (u32 i = 0; i < counters->targets.count; i++) {
		struct counter *parts = parts_of(counters, position, i);
		u32 target = counters->targets.values[i];

		for (u32 j = 0; j < event->nr_parts; j++) {
			const struct event_part *part = &event->parts[j];

			if (counters->scope == SCOPE_CPUS && part->cpus && !ids_contain(part->cpus, target))
				continue;
			parts[j].fd = open_part(event, part, counters->scope, (int)target);
			if (parts[j].fd >= 0) {
				cause = 0;
			} else if (errno != ESRCH) {
				cause = errno;
				close_event(counters, position);
				return cause;
			}
		}
	}
	return cause;
}

static bool is_denial(int cause)
{
	return cause == EACCES || cause == EPERM;
}

static char *explain_denial(const struct counted_event *event, enum scope scope)
{
	char *level = read_text_at(AT_FDCWD, PARANOID), *text;
	bool needs_kernel = event->is_kernel_only || !event->user;
	int enough = scope == SCOPE_CPUS ? 0 : needs_kernel ? 1 : 2;

	if (level && strtol(level, NULL, 10) > enough)
		text = xasprintf("not permitted: use sudo, or lower kernel.perf_event_paranoid from %s to %d",
				 level, enough);
	else if (scope == SCOPE_PROCESSES || scope == SCOPE_THREADS)
		text = xstrdup("not permitted: another user's process needs sudo");
	else
		text = xstrdup("not permitted by the security policy, or the container's");
	free(level);
	return text;
}

static char *explain(const struct counted_event *event, enum scope scope, int cause)
{
	if (is_denial(cause))
		return explain_denial(event, scope);
	if (access(PARANOID, F_OK) && !access("/proc/sys/kernel", F_OK))
		return xstrdup("this kernel was built without PERF_EVENTS");
	switch (cause) {
	case ENOENT:
	case ENODEV:
		return xstrdup("no PMU here has it");
	case ESRCH:
		return xstrdup("the process has ended");
	case EBUSY:
		return xstrdup("another user has the whole PMU");
	case EMFILE:
		return xstrdup("too many counters are open: raise 'ulimit -Hn'");
	default:
		return xasprintf("the kernel refuses it: %s", strerror(cause));
	}
}

static void open_event(struct counters *counters, u32 position)
{
	struct counted_event *event = &counters->events[position];
	int cause = open_on_targets(counters, position);

	if (is_denial(cause) && event->kernel && event->user && !event->is_kernel_only &&
	    !event->is_time) {
		event->kernel = false;
		cause = open_on_targets(counters, position);
		event->kernel = !!cause;
		event->was_narrowed = !cause;
	}
	if (cause)
		event->problem = explain(event, counters->scope, cause);
}

int counters_open(struct counters *counters)
{
	size_t count = counters->nr_events * counters_per_event(counters);
	struct rlimit files;
	bool any = false;

	counters->counters = xcalloc(count + 1, sizeof(*counters->counters));
	for (size_t i = 0; i < count; i++)
		counters->counters[i].fd = -1;

	/* The limit is put back, since a later command would inherit it. */
	getrlimit(RLIMIT_NOFILE, &files);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ files.rlim_max, files.rlim_max });
	for (u32 i = 0; i < counters->nr_events; i++) {
		if (!counters->events[i].problem)
			open_event(counters, i);
		any |= !counters->events[i].problem;
	}
	setrlimit(RLIMIT_NOFILE, &files);
	return any ? 0 : -1;
}

void counters_start(const struct counters *counters)
{
	if (counters->scope == SCOPE_COMMAND)
		return;
	for (size_t i = 0; i < counters->nr_events * counters_per_event(counters); i++)
		if (counters->counters[i].fd >= 0)
			ioctl(counters->counters[i].fd, PERF_EVENT_IOC_ENABLE, 0);
}

void counters_read(struct counters *counters)
{
	for (u32 event = 0; event < counters->nr_events; event++) {
		struct counter *counter = parts_of(counters, event, 0);

		for (size_t i = 0; i < counters_per_event(counters); i++, counter++) {
			counter->previous = counter->latest;
			if (counter->fd >= 0 && !counters->events[event].problem &&
			    read(counter->fd, &counter->latest, sizeof(struct reading)) !=
			    sizeof(struct reading))
				counters->events[event].problem = xstrdup("its counter could not be read");
		}
	}
}

void counters_close(struct counters *counters)
{
	for (u32 i = 0; counters->counters && i < counters->nr_events; i++)
		close_event(counters, i);
	free(counters->counters);
	free(counters->targets.values);
}

/* A task's counters on each kind of core are all enabled, and take turns as it moves. */
static struct reading join_parts(const struct counter *parts, bool last_interval)
{
	struct reading sum = {};

	for (u32 i = 0; i < OPROF_PMUS_MAX; i++) {
		struct reading start = last_interval ? parts[i].previous : (struct reading){};

		sum.value += parts[i].latest.value - start.value;
		sum.running += parts[i].latest.running - start.running;
		sum.enabled = max(sum.enabled, parts[i].latest.enabled - start.enabled);
	}
	sum.running = min(sum.running, sum.enabled);
	return sum;
}

static u64 scale(u64 value, u64 enabled, u64 running)
{
	if (enabled == running || !running)
		return value;
	return (u64)((double)value * (double)enabled / (double)running);
}

static struct count add_up(const struct counters *counters, u32 event, u32 target, bool last_interval)
{
	struct count count = { .problem = counters->events[event].problem };
	u32 first = target == ALL_TARGETS ? 0 : target;
	u32 end = target == ALL_TARGETS ? counters->targets.count : target + 1;
	u64 estimated_time = 0;

	for (u32 i = first; !count.problem && i < end; i++) {
		struct reading reading = join_parts(parts_of(counters, event, i), last_interval);

		count.value += scale(reading.value, reading.enabled, reading.running);
		count.raw += reading.value;
		count.enabled += reading.enabled;
		count.running += reading.running;
		estimated_time += reading.running ? reading.enabled : 0;
	}
	/* A target that never had its turn is taken to be like the others. */
	count.value = scale(count.value, count.enabled, estimated_time);
	if (count.enabled && !count.running)
		count.problem = "it never had its turn on a counter: count fewer events, or for longer";
	return count;
}

struct count counters_total(const struct counters *counters, u32 event, u32 target)
{
	return add_up(counters, event, target, false);
}

struct count counters_interval(const struct counters *counters, u32 event, u32 target)
{
	return add_up(counters, event, target, true);
}
