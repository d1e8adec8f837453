/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A profile in memory: what the recorder builds, and what every input loads into.
 *
 * It is a set of arrays that refer to each other by position, and no array holds
 * the same thing twice. A stack is a context (event and task) and a list of
 * places; a place is an image and an offset. So a view can name each place once.
 * Adding to a profile may move the arrays, but never changes a position.
 *
 * A zeroed profile is empty. Names are raw bytes: escape them on the way out.
 */
#ifndef OPROF_RECORDING_PROFILE_H
#define OPROF_RECORDING_PROFILE_H

#include <linux/oprof.h>

#include "recording/timeline.h"
#include "util/base.h"
#include "util/hash.h"

#define PROFILE_DEFAULT_PATH	"oprof.data"
#define PROFILE_DEPTH_MAX	1024
#define PROFILE_NO_SYMBOL	UINT32_MAX
#define PROFILE_NO_OFFSET	(~0ULL)
/* The command and the image of the time by which samples came late. */
#define PROFILE_LATE		"[late]"
/* The images of the innermost frames of time that was spent off the CPU. */
#define PROFILE_BLOCKED		"[blocked]"
#define PROFILE_RUNNABLE	"[runnable]"
#define PROFILE_OFF_CPU		"off-cpu"
/* The image of all Python functions, and the name of one that could not be checked. */
#define PROFILE_PYTHON		"[python]"

/* What is not known is NULL or 0. Of several inputs the first speaks, but durations add up. */
struct profile_system {
	char *release;		/* as from uname -r */
	char *machine;		/* as from uname -m */
	char *hostname;
	char *cpu_type;
	char *command;		/* the command line that was run */
	char *scope;		/* in words: "all processes", "process 12", ... */
	char *call_graph;	/* "fp" or "dwarf" */
	char *vmlinux;		/* opcontrol's --vmlinux */
	char *separation;	/* opcontrol's --separate, as its --status shows it */
	u64 backtrace_depth;
	u64 user_stack_size;
	u64 nr_cpus;
	u64 start_time;		/* nanoseconds since 1970 */
	u64 duration;		/* nanoseconds */
	u64 serial;		/* its place in a series, whatever the clock did */
	u64 stops;		/* how often another process stopped the run */
};

/* The fields of counters/N/status. Only @name is sure not to be NULL. */
struct profile_event {
	char *name;
	char *source;
	char *note;		/* why the default event is the timer */
	char *not_counting;	/* a list of CPUs, or "none" */
	char *silent;		/* likewise */
	u64 config;
	u64 config1;
	u64 precise;
	u64 count;
	u64 frequency;
	u64 kernel;
	u64 user;
	/* These add up over inputs. */
	u64 events;
	u64 samples;
	u64 weight;
	u64 time_enabled;
	u64 time_running;
	u64 throttled;
};

/* One file of oprofilefs's stats/. */
struct profile_stat {
	char *name;
	u64 value;
};

/* See struct oprof_image_record. Two files that had the same path are two images. */
struct profile_image {
	char *name;
	enum oprof_image_kind kind;
	u32 build_id_size;
	u8 build_id[OPROF_BUILD_ID_MAX];
	u64 file_size;
	s64 mtime_sec;
	u32 mtime_nsec;
	u32 pid;
	u32 ns_pid;
};

/* A function of the kernel, a module or Python, as in struct oprof_symbol_record; or a cgroup. */
struct profile_symbol {
	char *name;
	u32 length;		/* 0 if not known */
};

struct profile_place {
	u32 image;
	/* Or PROFILE_NO_SYMBOL. For JIT code, a model puts here which inlined frame is meant. */
	u32 symbol;
	/*
	 * From the start of @symbol, if there is one; otherwise as enum oprof_image_kind
	 * says. In Python, the line or 0. PROFILE_NO_OFFSET when only the image or only
	 * the symbol is known.
	 */
	u64 offset;
};

struct profile_context {
	char comm[OPROF_COMM_SIZE];	/* ends in a NUL */
	u32 event;
	u32 flags;			/* OPROF_SAMPLE_* */
	u32 cpu;			/* 0 unless @flags says that it is set */
	u32 pid;			/* see context_has_thread() */
	u32 tid;
	u32 cgroup;			/* see context_cgroup() */
};

/* Without OPROF_SAMPLE_THREAD, a known thread is kept apart only in views that ask for that. */
static inline bool context_has_thread(const struct profile_context *context)
{
	return context->flags & OPROF_SAMPLE_THREAD || context->tid;
}

struct profile_stack {
	u64 samples;
	u64 weight;
	u32 context;
	u32 depth;		/* at least 1 */
	size_t first_frame;	/* see profile_frames() */
};

enum profile_input {
	INPUT_RECORDING	= 1 << 0,
	INPUT_PROFILE	= 1 << 1,
	INPUT_STACKS	= 1 << 2,
	INPUT_STREAM	= 1 << 3,
};

struct profile {
	struct profile_system system;
	struct profile_event *events;
	struct profile_stat *stats;
	struct profile_image *images;
	struct profile_symbol *symbols;
	struct profile_place *places;
	struct profile_context *contexts;
	struct profile_stack *stacks;
	u32 *frames;
	struct timeline timeline;
	char **directories;	/* the recordings that were loaded */
	u32 nr_events, nr_stats, nr_images, nr_symbols, nr_places, nr_contexts, nr_stacks;
	u32 nr_directories;
	size_t nr_frames;

	u32 inputs;		/* each kind that was loaded, as enum profile_input */
	bool is_series;		/* the inputs are one; any without epochs counts as an epoch */
	bool incomplete;	/* an input was damaged or cut short */
	bool samples_estimated;	/* an input had only weights, as "stacks" does */

	struct hash_index event_index, stat_index, image_index, symbol_index;
	struct hash_index place_index, context_index;
	/*
	 * Most places end just one stack. So each place knows its first, as a position
	 * plus one, and only the others need to be in the index.
	 */
	u32 *first_stacks;
	struct hash_index stack_index;
};

/* Its path, or NULL. Only views that ask for that keep cgroups apart. */
static inline const char *context_cgroup(const struct profile *profile,
					 const struct profile_context *context)
{
	return context->cgroup ? profile->symbols[context->cgroup - 1].name : NULL;
}

/* A stack's places, innermost first. */
static inline const u32 *profile_frames(const struct profile *profile,
					const struct profile_stack *stack)
{
	return &profile->frames[stack->first_frame];
}

/*
 * Add a recording, or a copy of "profile", "stacks" or "buffer" ("-" is standard
 * input). A damaged input gives what can be saved and a warning. Returns -1, having
 * said why, if nothing can be read.
 */
int profile_load(struct profile *profile, const char *path);
void profile_free(struct profile *profile);

/* Add @part's system facts, events and statistics, but not its samples. */
void profile_merge_status(struct profile *profile, const struct profile *part);

bool image_is_late(const struct profile_image *image);
bool image_is_wait(const struct profile_image *image);

/* 0 if there is no such statistic. */
u64 profile_stat(const struct profile *profile, const char *name);

/* Each of these finds its argument or adds a copy, and returns the position. */
u32 profile_add_event(struct profile *profile, const char *name);
u32 profile_add_stat(struct profile *profile, const char *name);
u32 profile_add_image(struct profile *profile, const struct profile_image *image);
u32 profile_add_symbol(struct profile *profile, const char *name, u32 length);
u32 profile_add_place(struct profile *profile, struct profile_place place);
u32 profile_add_context(struct profile *profile, const struct profile_context *context);
/* A new stack has no samples yet. */
u32 profile_add_stack(struct profile *profile, u32 context, const u32 *places, u32 depth);

/* Returns @to. The timeline is left to the caller. */
u32 profile_move_counts(struct profile *profile, u32 from, u32 to);
/* No context may have it. Those after it move down, which is for the caller to follow. */
void profile_remove_event(struct profile *profile, u32 event);

/* Add a place that is known to be new. It is indexed only once another is looked for. */
u32 profile_push_place(struct profile *profile, struct profile_place place);

#endif
