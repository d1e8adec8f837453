// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <linux/oprof.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "control/driver.h"
#include "control/settings.h"
#include "control/tables.h"
#include "util/alloc.h"
#include "util/error.h"

#if defined(__x86_64__) || defined(__i386__) || defined(__aarch64__)
#define TAKES_SNAPSHOTS	OPROF_REPORT
#else
#define TAKES_SNAPSHOTS	false
#endif

/* "event" is first, because writing it can change the others. */
static const char *const counter_files[] = {
	"event", "unit_mask", "count", "frequency", "kernel", "user", "enabled", "extra",
};

static const char *save(int fs, struct saved_settings *saved, const char *file)
{
	char *value = driver_read(fs, file);

	if (value)
		*array_push(saved->settings, saved->nr_settings) =
			(struct saved_setting){ xstrdup(file), value };
	return value;
}

static int change(int fs, struct saved_settings *saved, const char *file, const char *value)
{
	const char *old = save(fs, saved, file);

	if (!old)
		return -1;
	if (strcmp(old, value) != 0)
		return driver_write(fs, file, value);

	saved->nr_settings--;
	free(saved->settings[saved->nr_settings].file);
	free(saved->settings[saved->nr_settings].value);
	return 0;
}

static int change_number(int fs, struct saved_settings *saved, const char *file, u64 value)
{
	char digits[24];

	snprintf(digits, sizeof(digits), "%llu", value);
	return change(fs, saved, file, digits);
}

static int write_counter(int fs, unsigned int counter, const char *name, const char *value)
{
	char file[48];

	snprintf(file, sizeof(file), "counters/%u/%s", counter, name);
	return driver_write(fs, file, value);
}

static int write_rate(int fs, unsigned int counter, const char *name, u64 value)
{
	char digits[24];

	snprintf(digits, sizeof(digits), "%llu", value);
	return value ? write_counter(fs, counter, name, digits) : 0;
}

static int take_counter(int fs, struct saved_settings *saved, unsigned int counter,
			const struct sampling *sampling)
{
	for (size_t i = 0; i < ARRAY_SIZE(counter_files); i++) {
		char file[48];

		snprintf(file, sizeof(file), "counters/%u/%s", counter, counter_files[i]);
		if (!save(fs, saved, file))
			return -1;
	}
	if (write_counter(fs, counter, "event", "none") ||
	    write_rate(fs, counter, "frequency", sampling->frequency) ||
	    write_rate(fs, counter, "count", sampling->count))
		return -1;
	return sampling->nr_events ? write_counter(fs, counter, "event", sampling->events[counter]) : 0;
}

/* Writing "none" resets a counter's other files, so they are saved only if it needs that. */
static int clear_counter(int fs, struct saved_settings *saved, unsigned int counter)
{
	char file[48], *event;
	bool in_use;

	snprintf(file, sizeof(file), "counters/%u/event", counter);
	event = driver_read(fs, file);
	if (!event)
		return -1;
	in_use = strcmp(event, "none") != 0;
	free(event);
	return in_use ? take_counter(fs, saved, counter, &(struct sampling){}) : 0;
}

static int apply_counters(int fs, const struct sampling *sampling, struct saved_settings *saved)
{
	unsigned int nr_counters = driver_nr_counters(fs);

	if (sampling->nr_events > nr_counters)
		return pr_err("%u events were given, but this CPU has only %u counters",
			      sampling->nr_events, nr_counters);
	for (unsigned int i = 0; i < nr_counters; i++)
		if (i < (sampling->nr_events ?: 1) ? take_counter(fs, saved, i, sampling) :
						     clear_counter(fs, saved, i))
			return -1;
	return 0;
}

static int apply_sizes(int fs, const struct sampling *sampling, struct saved_settings *saved)
{
	const struct {
		const char *file;
		u64 value;
	} sizes[] = {
		{ "buffer_size", sampling->buffer_size },
		{ "buffer_watershed", sampling->buffer_watershed },
		{ "cpu_buffer_size", sampling->cpu_buffer_size },
	};

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
		if (sizes[i].value && change_number(fs, saved, sizes[i].file, sizes[i].value))
			return -1;
	return 0;
}

bool samples_waits(const struct sampling *sampling)
{
	for (u32 i = 0; i < sampling->nr_events; i++)
		if (!strncasecmp(sampling->events[i], "off-cpu", strlen("off-cpu")))
			return true;
	return false;
}

/* The reader can pick a thread only if they are kept apart. */
bool separates_threads(const struct sampling *sampling)
{
	const char *asked = sampling->separate ?: "";

	return sampling->tid || strstr(asked, "thread") || strstr(asked, "all");
}

int confine_sampling(struct sampling *sampling)
{
	if (samples_waits(sampling))
		return pr_err("time off the CPU is spent in the kernel, and sampling it needs root or CAP_PERFMON, so try sudo");
	if (!sampling->command && sampling->nr_pids)
		return pr_err("-p and -t need root or CAP_PERFMON: try sudo, or start the program by 'oprof record -- COMMAND'");
	if (!sampling->command)
		return pr_err("sampling more than a command of your own needs root or CAP_PERFMON: try sudo, or 'oprof record -- COMMAND'");
	/* The counters are inherited, so the shepherd is not needed to find the orphans. */
	sampling->pids = &sampling->command;
	return 0;
}

char *list_pids(const struct sampling *sampling)
{
	char *list = xstrdup("");

	for (u32 i = 0; i < sampling->nr_pids; i++) {
		char *longer = xasprintf("%s%s%u", list, i ? "," : "", sampling->pids[i]);

		free(list);
		list = longer;
	}
	return list;
}

/* A driver that can tell users apart can tell cgroups apart too. */
static bool knows_users(int fs)
{
	return !faccessat(fs, "filter/uid", F_OK, AT_EACCESS);
}

static int apply_separation(int fs, const struct sampling *sampling, struct saved_settings *saved)
{
	const char *asked = sampling->separate ?: "none";
	bool has_cpus = strstr(asked, "cpu") || strstr(asked, "all");
	char *words = xasprintf("%s%s%s", asked,
				sampling->tid || sampling->notes_threads ? ",thread" : "",
				sampling->notes_cgroups && !has_cpus && knows_users(fs) ? ",cgroup" : "");
	int err = change(fs, saved, "separate", words);

	free(words);
	/* An older driver keeps no time. */
	if (err || faccessat(fs, "interval", F_OK, AT_EACCESS))
		return err;
	return change_number(fs, saved, "interval", sampling->interval);
}

static int apply_stacks(int fs, const struct sampling *sampling, struct saved_settings *saved)
{
	u64 depth = 0, stack_size = 0;

	if (sampling->call_graph != CALL_GRAPH_NONE)
		depth = sampling->depth ?: OPROF_DEPTH_MAX;
	if (sampling->call_graph == CALL_GRAPH_DWARF)
		stack_size = sampling->stack_size ?: TAKES_SNAPSHOTS ? STACK_SIZE_DEFAULT : 0;
	if (change_number(fs, saved, "backtrace_depth", depth) ||
	    change_number(fs, saved, "user_stack_size", stack_size))
		return -1;

	if (depth && driver_takes_tables(fs) &&
	    change_number(fs, saved, "unwind_depth",
			  unwinds_in_kernel(sampling) ? OPROF_UNWIND_DEPTH_MAX : 0))
		return -1;
	return sampling->tables ? tables_load_file(fs, sampling->tables) : 0;
}

static int apply_filters(int fs, const struct sampling *sampling, struct saved_settings *saved)
{
	char *pids = list_pids(sampling);
	int err = change(fs, saved, "filter/cgroup", sampling->cgroup ?: "none") ?:
		  change(fs, saved, "filter/cpus", sampling->cpus ?: "all") ?:
		  change(fs, saved, "filter/pid", *pids ? pids : "none");

	free(pids);
	if (err || (!sampling->uid && !knows_users(fs)))
		return err;
	return change(fs, saved, "filter/uid", sampling->uid ?: "none");
}

int settings_apply(int fs, const struct sampling *sampling, struct saved_settings *saved)
{
	return apply_counters(fs, sampling, saved) ?: apply_sizes(fs, sampling, saved) ?:
	       apply_stacks(fs, sampling, saved) ?: apply_separation(fs, sampling, saved) ?:
	       apply_filters(fs, sampling, saved);
}

void settings_restore(int fs, struct saved_settings *saved)
{
	for (u32 i = 0; i < saved->nr_settings; i++) {
		const struct saved_setting *setting = &saved->settings[i];

		if (driver_try_write(fs, setting->file, setting->value)) {
			/* The process or cgroup that a filter named may be gone by now. */
			if (strncmp(setting->file, "filter/", 7) != 0 ||
			    driver_try_write(fs, setting->file, "none"))
				pr_warn("cannot put '%s' back into %s: %m", setting->value,
					setting->file);
		}
		free(setting->file);
		free(setting->value);
	}
	free(saved->settings);
	*saved = (struct saved_settings){};
}
