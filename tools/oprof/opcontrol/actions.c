// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "control/driver.h"
#include "control/totals.h"
#include "opcontrol/actions.h"
#include "record/daemon.h"
#include "record/output.h"
#include "recording/load.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/escape.h"
#include "util/file.h"

#define CURRENT "current"

/* The result lasts until the next call. */
static const char *samples_path(const struct opcontrol *opcontrol, const char *name)
{
	static char *path;

	free(path);
	path = xasprintf("%s/samples/%s", opcontrol->settings.session_dir, name);
	return path;
}

/* The daemon may be another session directory's, or have come from "oprof start". */
static bool daemon_writes_current(const struct opcontrol *opcontrol)
{
	return opcontrol->daemon && recording_is_live(samples_path(opcontrol, CURRENT));
}

static const char *describe_separation(const struct daemonrc *settings)
{
	static char words[sizeof(" library kernel thread cpu")];

	snprintf(words, sizeof(words), "%s%s%s%s", settings->separate_lib ? " library" : "",
		 settings->separate_kernel ? " kernel" : "",
		 settings->separate_thread ? " thread" : "", settings->separate_cpu ? " cpu" : "");
	return *words ? words + 1 : "none";
}

static bool wants_default_event(const struct daemonrc *settings)
{
	return !settings->nr_events || !strcmp(settings->events[0], "default");
}

static void plan_from_settings(struct plan *plan, struct daemonrc *settings)
{
	static const char *const separations[2][2] = {
		{ "none", "cpu" }, { "thread", "thread,cpu" },
	};

	*plan = (struct plan){
		.sampling = {
			.events = settings->events,
			.nr_events = wants_default_event(settings) ? 0 : settings->nr_events,
			.call_graph = settings->callgraph ? CALL_GRAPH_FP : CALL_GRAPH_NONE,
			.depth = min_t(u64, settings->callgraph, OPROF_DEPTH_MAX),
			.separate = separations[!!settings->separate_thread]
					       [!!settings->separate_cpu],
			.buffer_size = settings->buffer_size,
			.buffer_watershed = settings->buffer_watershed,
			.cpu_buffer_size = settings->cpu_buffer_size,
			.images = *settings->image_filter ? settings->image_filter : NULL,
			.images_by_command = settings->separate_lib,
		},
		.vmlinux = strcmp(settings->vmlinux, "none") ? settings->vmlinux : NULL,
		.separation = describe_separation(settings),
		.extend = true,
		.quiet = true,
	};
}

int opcontrol_init(struct opcontrol *opcontrol)
{
	int fs = driver_open();

	return fs < 0 ? -1 : close(fs);
}

static int launch(struct opcontrol *opcontrol, bool paused)
{
	struct plan plan;

	if (make_directories(samples_path(opcontrol, "")))
		return pr_err("cannot create %s: %m", samples_path(opcontrol, ""));
	plan_from_settings(&plan, &opcontrol->settings);
	plan.output = samples_path(opcontrol, CURRENT);
	if (daemon_launch(&plan, paused))
		return -1;
	puts("Daemon started.");
	return 0;
}

static int check_daemon_is_ours(const struct opcontrol *opcontrol)
{
	if (daemon_writes_current(opcontrol))
		return 0;
	return pr_err("process %d is already recording somewhere else; 'oprof stop' ends it",
		      opcontrol->daemon);
}

int opcontrol_start_daemon(struct opcontrol *opcontrol)
{
	return opcontrol->daemon ? check_daemon_is_ours(opcontrol) : launch(opcontrol, true);
}

static void announce_default_event(void)
{
	struct profile totals = {};
	int fs = driver_open();

	if (fs < 0)
		return;
	if (!totals_read(fs, 1, &totals) && totals.nr_events) {
		printf("Using default event: %s, %llu samples a second\n", totals.events->name,
		       totals.events->frequency);
		if (totals.events->note)
			printf("Using the timer: %s\n", totals.events->note);
	}
	profile_free(&totals);
	close(fs);
}

int opcontrol_start(struct opcontrol *opcontrol)
{
	if (!opcontrol->daemon ? launch(opcontrol, false) :
	    check_daemon_is_ours(opcontrol) || daemon_ask(opcontrol->daemon, DAEMON_START))
		return -1;
	if (wants_default_event(&opcontrol->settings))
		announce_default_event();
	puts("Profiler running.");
	return 0;
}

int opcontrol_dump(struct opcontrol *opcontrol)
{
	if (!opcontrol->daemon)
		return pr_err("there is no daemon to dump from; --start starts one");
	return daemon_ask(opcontrol->daemon, DAEMON_DUMP);
}

static int ask_if_running(const struct opcontrol *opcontrol, enum daemon_request request,
			  const char *outcome)
{
	if (opcontrol->daemon && daemon_ask(opcontrol->daemon, request))
		return -1;
	puts(opcontrol->daemon ? outcome : "Daemon not running");
	return 0;
}

int opcontrol_stop(struct opcontrol *opcontrol)
{
	return ask_if_running(opcontrol, DAEMON_PAUSE, "Profiler stopped.");
}

int opcontrol_shutdown(struct opcontrol *opcontrol)
{
	if (ask_if_running(opcontrol, DAEMON_EXIT, "Daemon stopped."))
		return -1;
	if (rename(DAEMONRC_NEW, DAEMONRC) && errno != ENOENT)
		return pr_err("cannot replace " DAEMONRC ": %m");
	return 0;
}

int opcontrol_deinit(struct opcontrol *opcontrol)
{
	return opcontrol_shutdown(opcontrol) ?: driver_unload();
}

int opcontrol_reset(struct opcontrol *opcontrol)
{
	if (daemon_writes_current(opcontrol))
		return daemon_ask(opcontrol->daemon, DAEMON_RESTART);
	return output_remove(samples_path(opcontrol, CURRENT));
}

static int move_current(const struct opcontrol *opcontrol, const char *saved)
{
	const char *current = samples_path(opcontrol, CURRENT);

	if (!access(saved, F_OK))
		return pr_err("%s already exists: choose another name", saved);
	if (access(current, F_OK))
		return pr_err("there are no samples to save in %s", current);
	return rename(current, saved) ? pr_err("cannot create %s: %m", saved) : 0;
}

int opcontrol_save(struct opcontrol *opcontrol)
{
	bool live = daemon_writes_current(opcontrol);
	char *saved;
	int err;

	if (live && daemon_ask(opcontrol->daemon, DAEMON_DUMP))
		return -1;
	saved = xstrdup(samples_path(opcontrol, opcontrol->save_name));
	err = move_current(opcontrol, saved);
	free(saved);
	return !err && live ? daemon_ask(opcontrol->daemon, DAEMON_RESTART) : err;
}

static void print_setting(const char *label, const char *value)
{
	printf("%s: ", label);
	fputs_escaped(value, "", stdout);
	putchar('\n');
}

static void print_size(const char *label, u64 size)
{
	if (size)
		printf("%s: %llu\n", label, size);
}

static int print_daemon(pid_t daemon)
{
	int fs;

	if (!daemon) {
		puts("Daemon not running");
		return 0;
	}
	fs = driver_open();
	if (fs < 0)
		return -1;
	printf("Daemon %s: pid %d\n", driver_read_number(fs, "enable") ? "running" : "paused",
	       daemon);
	return close(fs);
}

int opcontrol_status(struct opcontrol *opcontrol)
{
	const struct daemonrc *settings = &opcontrol->settings;

	if (print_daemon(opcontrol->daemon))
		return -1;
	print_setting("Session-dir", settings->session_dir);
	for (u64 i = 0; i < settings->nr_events; i++) {
		printf("Event %llu", i);
		print_setting("", settings->events[i]);
	}
	print_setting("Separate options", describe_separation(settings));
	print_setting("vmlinux file", settings->vmlinux);
	print_setting("Image filter", *settings->image_filter ? settings->image_filter : "none");
	printf("Call-graph depth: %llu\n", settings->callgraph);
	print_size("Buffer size", settings->buffer_size);
	print_size("Buffer watershed", settings->buffer_watershed);
	print_size("CPU buffer size", settings->cpu_buffer_size);
	return 0;
}
