// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "control/driver.h"
#include "control/meddling.h"
#include "control/session.h"
#include "control/totals.h"
#include "record/cgroups.h"
#include "record/collector.h"
#include "record/images.h"
#include "record/jit_names.h"
#include "record/tally.h"
#include "recording/fields.h"
#include "recording/stream.h"
#include "recording/writer.h"
#include "runtimes/attach.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/error.h"

#define READ_SIZE	65536
/* A reader that cannot keep up must still get round to signals and to saving. */
#define DRAIN_TIME_MAX	(500 * NSEC_PER_MSEC)

struct collector {
	struct claim claim;
	struct sampling sampling;
	struct saved_settings saved;
	struct profile profile;
	struct profile totals;		/* the driver's, at the last update */
	struct stream *stream;
	struct images images;
	struct jit_names jit_names;
	struct cgroup_names cgroups;
	struct writer *writer;
	struct meddling meddling;	/* at the last update */
	u64 stops_seen;			/* ends of a run that were not of our making */
	bool running;
	bool has_run;
	u64 timed_until;		/* how far the profile's duration goes */
	u64 updated, cleared;		/* it has the samples between these times */
	u8 *bytes;			/* the start of a record that is not yet whole */
	size_t size;
};

static void on_image(void *data, const struct oprof_image_record *record,
		     struct profile_image *image)
{
	struct collector *collector = data;

	images_add(&collector->images, record, image);
	if (image->kind == OPROF_IMAGE_ANON && collector->jit_names.recording)
		jit_names_watch(&collector->jit_names, image);
}

static void on_mappings(void *data, const struct oprof_mappings_record *record)
{
	images_set_mappings(&((struct collector *)data)->images, record);
}

static u32 on_snapshot(void *data, const struct oprof_snapshot_record *record, __u64 *frames,
		       bool *truncated)
{
	return images_unwind(&((struct collector *)data)->images, record, frames, truncated);
}

static const char *name_cgroup(void *data, u32 id)
{
	return cgroups_find(&((struct collector *)data)->cgroups, id);
}

static bool is_listed(const char *list, const char *image, const char *comm)
{
	for (const char *path = list, *end; *path; path = end + !!*end) {
		const char *name;
		size_t length;

		end = strchrnul(path, ',');
		if (!strncmp(image, path, end - path) && !image[end - path])
			return true;

		name = memrchr(path, '/', end - path);
		name = name ? name + 1 : path;
		length = min_t(size_t, end - name, OPROF_COMM_SIZE - 1);
		if (comm && !strncmp(comm, name, length) && !comm[length])
			return true;
	}
	return false;
}

static void add_to_stat(struct profile *profile, const char *name, u64 samples)
{
	u32 stat = profile_add_stat(profile, name);

	profile->stats[stat].value += samples;
}

/* The filters that the driver does not have. */
static bool is_wanted(void *data, const struct oprof_sample_key *key, const char *image,
		      u64 samples)
{
	struct collector *collector = data;
	const struct sampling *sampling = &collector->sampling;

	if ((!sampling->tid || key->tid == sampling->tid) &&
	    (!sampling->bystander || strncmp(key->comm, sampling->bystander, sizeof(key->comm)) != 0) &&
	    (!sampling->images ||
	     is_listed(sampling->images, image, sampling->images_by_command ? key->comm : NULL)))
		return true;
	add_to_stat(&collector->profile, "sample_filtered", samples);
	return false;
}

static void on_recount(void *data, u32 stack, u64 samples, u64 weight)
{
	struct collector *collector = data;

	if (collector->writer)
		writer_count(collector->writer, stack, samples, weight);
}

static void describe_system(struct collector *collector)
{
	struct profile_system *system = &collector->profile.system;
	enum call_graph call_graph = collector->sampling.call_graph;
	struct utsname kernel;

	uname(&kernel);
	system->release = xstrdup(kernel.release);
	system->machine = xstrdup(kernel.machine);
	system->hostname = xstrdup(kernel.nodename);
	system->cpu_type = driver_read(collector->claim.fs, "cpu_type");
	if (call_graph != CALL_GRAPH_NONE)
		system->call_graph = xstrdup(call_graph == CALL_GRAPH_FP ? "fp" : "dwarf");
	system->backtrace_depth = driver_read_number(collector->claim.fs, "backtrace_depth");
	system->user_stack_size = driver_read_number(collector->claim.fs, "user_stack_size");
	system->nr_cpus = sysconf(_SC_NPROCESSORS_ONLN);
	system->start_time = clock_ns(CLOCK_REALTIME);
}

static int load_agents(const struct sampling *sampling)
{
	for (u32 i = 0; i < sampling->nr_pids; i++) {
		const char *problem = attach_agent(sampling->pids[i], false);

		if (problem)
			return pr_err("cannot attach to process %u: %s", sampling->pids[i], problem);
	}
	return 0;
}

struct collector *collector_open(const struct sampling *sampling)
{
	const struct stream_hooks hooks = {
		.image = on_image,
		.mappings = on_mappings,
		.unwind = on_snapshot,
		.wanted = sampling->images || sampling->tid || sampling->bystander ? is_wanted : NULL,
		.cgroup = name_cgroup,
		.recounted = on_recount,
		.keeps_time = sampling->interval,
		.merges_threads = !separates_threads(sampling),
	};
	struct collector *collector = xcalloc(1, sizeof(*collector));

	collector->sampling = *sampling;
	collector->updated = clock_ns(CLOCK_MONOTONIC);
	collector->cleared = collector->updated;
	if (session_claim(&collector->claim, sampling->instance) ||
	    (collector->claim.is_confined && confine_sampling(&collector->sampling)) ||
	    settings_apply(collector->claim.fs, &collector->sampling, &collector->saved) ||
	    driver_write(collector->claim.fs, "reset", "1") ||
	    (sampling->attaches && load_agents(sampling))) {
		collector_close(collector);
		return NULL;
	}

	collector->bytes = xmalloc(OPROF_RECORD_MAX + READ_SIZE);
	images_init(&collector->images, &collector->claim, sampling);
	collector->stream = stream_new(&collector->profile, &hooks, collector);
	if (sampling->notes_cgroups)
		cgroups_scan(&collector->cgroups);
	describe_system(collector);
	return collector;
}

void collector_close(struct collector *collector)
{
	if (!collector)
		return;
	if (collector->running)
		driver_try_write(collector->claim.fs, "enable", "0");
	settings_restore(collector->claim.fs, &collector->saved);
	if (collector->stream)
		images_destroy(&collector->images);
	session_release(&collector->claim);

	jit_names_end(&collector->jit_names);
	cgroups_forget(&collector->cgroups);
	stream_free(collector->stream);
	profile_free(&collector->profile);
	profile_free(&collector->totals);
	free(collector->bytes);
	free(collector);
}

static void keep_time(struct collector *collector)
{
	u64 now = clock_ns(CLOCK_MONOTONIC);

	if (collector->running)
		collector->profile.system.duration += now - collector->timed_until;
	collector->timed_until = now;
}

static void set_running(struct collector *collector, bool running)
{
	keep_time(collector);
	collector->running = running;
	collector->has_run |= running;
}

/* Any other process may have stopped the run, or started one. */
static void follow_driver(struct collector *collector)
{
	bool running = driver_read_number(collector->claim.fs, "enable");

	collector->stops_seen += collector->running && !running;
	set_running(collector, running);
}

static int decode(struct collector *collector)
{
	size_t done = stream_decode(collector->stream, collector->bytes, collector->size);

	if (stream_fault(collector->stream))
		return pr_err("cannot understand the driver's buffer: %s",
			      stream_fault(collector->stream));
	collector->size -= done;
	if (done)
		memmove(collector->bytes, collector->bytes + done, collector->size);
	return 0;
}

int collector_drain(struct collector *collector)
{
	u64 deadline = clock_ns(CLOCK_MONOTONIC) + DRAIN_TIME_MAX;

	do {
		ssize_t got = read(collector->claim.buffer, collector->bytes + collector->size,
				   READ_SIZE);

		if (got < 0 && errno == EAGAIN)
			return 0;
		if (got < 0 && errno != EINTR)
			return pr_err("cannot read the driver's buffer: %m");
		if (!got) {
			/* A run has ended, but it may have been an earlier one. */
			follow_driver(collector);
			if (!collector->running)
				return 0;
		}
		if (got > 0) {
			collector->size += got;
			if (decode(collector))
				return -1;
		}
	} while (!collector->running || clock_ns(CLOCK_MONOTONIC) < deadline);
	return 0;
}

static void note_meddling(struct collector *collector, struct meddling now)
{
	const struct meddling *before = &collector->meddling;

	/* The driver also knows of a stop that was over before we looked. */
	now.stops = max(now.stops, collector->stops_seen);
	collector->profile.system.stops += now.stops - before->stops;
	if (now.discarded > before->discarded)
		add_to_stat(&collector->profile, "sample_lost_reset",
			    now.discarded - before->discarded);
	if (now.resets != before->resets)
		profile_free(&collector->totals);
	collector->meddling = now;
}

static int update_totals(struct collector *collector)
{
	struct meddling meddling = meddling_read(collector->claim.fs);
	struct profile totals = {};
	u64 resets;

	/* Totals from both sides of a reset would not go together. */
	do {
		resets = meddling.resets;
		profile_free(&totals);
		if (totals_read(collector->claim.fs, collector->sampling.nr_events ?: 1, &totals)) {
			profile_free(&totals);
			return -1;
		}
		meddling = meddling_read(collector->claim.fs);
	} while (meddling.resets != resets);

	note_meddling(collector, meddling);
	tally_add(&collector->profile, &collector->totals, &totals);
	profile_free(&collector->totals);
	collector->totals = totals;
	return 0;
}

int collector_update(struct collector *collector)
{
	collector->updated = clock_ns(CLOCK_MONOTONIC);
	follow_driver(collector);
	if (!collector->has_run)
		return 0;
	if (collector->running && driver_write(collector->claim.fs, "dump", "1"))
		return -1;
	keep_time(collector);
	if (collector_drain(collector))
		return -1;
	return update_totals(collector);
}

int collector_start(struct collector *collector)
{
	if (driver_write(collector->claim.fs, "enable", "1"))
		return -1;
	set_running(collector, true);
	return 0;
}

int collector_stop(struct collector *collector)
{
	follow_driver(collector);
	if (driver_write(collector->claim.fs, "enable", "0"))
		return -1;
	set_running(collector, false);
	return collector_update(collector);
}

bool collector_is_running(const struct collector *collector)
{
	return collector->running;
}

bool collector_is_confined(const struct collector *collector)
{
	return collector->claim.is_confined;
}

bool collector_has_resumed(struct collector *collector)
{
	follow_driver(collector);
	return collector->running;
}

int collector_fd(const struct collector *collector)
{
	return collector->claim.buffer;
}

u64 collector_progress(const struct collector *collector)
{
	return driver_read_number(collector->claim.fs, "stats/sample_stored");
}

struct profile *collector_profile(struct collector *collector)
{
	return &collector->profile;
}

void collector_finish(struct collector *collector)
{
	if (collector->running)
		stream_cut_epoch(collector->stream, collector->updated);
	timeline_finish(&collector->profile.timeline);
}

void collector_clear(struct collector *collector)
{
	collector->writer = NULL;
	collector->cleared = collector->updated;
	profile_free(&collector->profile);
	stream_switch(collector->stream, &collector->profile);
	cgroups_forget(&collector->cgroups);
	if (collector->sampling.notes_cgroups)
		cgroups_scan(&collector->cgroups);
	describe_system(collector);
	tally_add(&collector->profile, &collector->totals, &collector->totals);
}

void collector_set_output(struct collector *collector, struct writer *writer, bool has_names)
{
	collector->writer = writer;
	jit_names_begin(&collector->jit_names, has_names ? &collector->profile : NULL,
			collector->cleared);
}

void collector_save_names(struct collector *collector, int dir, bool is_last)
{
	jit_names_save(&collector->jit_names, &collector->profile, collector->updated, dir,
		       is_last);
}
