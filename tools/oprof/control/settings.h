/* SPDX-License-Identifier: GPL-2.0 */
/* Writing what to sample into oprofilefs, and putting back what was there. */
#ifndef OPROF_CONTROL_SETTINGS_H
#define OPROF_CONTROL_SETTINGS_H

#include "util/base.h"

enum call_graph {
	CALL_GRAPH_NONE,
	CALL_GRAPH_FP,
	CALL_GRAPH_DWARF,
};

/*
 * Zeroes mean the default event, flat, on the whole system. The sizes are the
 * administrator's tuning, so for them 0 leaves the driver's value alone.
 */
struct sampling {
	const char *instance;	/* see session_claim() */
	char **events;		/* NAME[:count[:mask[:kernel[:user]]]] */
	u32 nr_events;
	u64 frequency;
	u64 count;
	enum call_graph call_graph;
	u64 depth;
	u64 stack_size;		/* if it is given, every stack is copied */
	const char *tables;	/* a file of unwind tables */
	const char *program;	/* one that is about to be run, or NULL */
	bool omits_python;	/* from the tables that are made */
	bool attaches;		/* the JVM's agent to each of @pids */
	const char *separate;
	bool notes_threads;	/* even if @separate does not ask for them */
	bool notes_cgroups;	/* likewise, unless it asks for CPUs */
	u64 interval;		/* of an epoch, in milliseconds */
	u32 *pids;
	u32 nr_pids;
	u32 command;		/* the process that is about to run @program, if it is sampled */
	const char *uid;	/* in decimal */
	const char *cgroup;
	const char *cpus;
	u64 buffer_size;
	u64 buffer_watershed;
	u64 cpu_buffer_size;

	/* The reader applies the rest: drop the waits of this command; */
	const char *bystander;
	/* keep only this thread of the one process; */
	u64 tid;
	/* only samples in these files, with commas between, */
	const char *images;
	/* and those of commands that are named after one. */
	bool images_by_command;
};

#define STACK_SIZE_DEFAULT 65536

static inline bool unwinds_in_kernel(const struct sampling *sampling)
{
	return sampling->call_graph == CALL_GRAPH_DWARF && !sampling->stack_size;
}

/* @pids, with commas between. The caller frees it. */
char *list_pids(const struct sampling *sampling);
/* Fit @sampling to a session that may sample only our own programs, or say why it cannot be. */
int confine_sampling(struct sampling *sampling);
/* Whether one of the events is time off the CPU. */
bool samples_waits(const struct sampling *sampling);
/* Whether the user has asked for threads to be kept apart. */
bool separates_threads(const struct sampling *sampling);

struct saved_setting {
	char *file;
	char *value;
};

/* The files that were changed, and what they held. A zeroed one is empty. */
struct saved_settings {
	struct saved_setting *settings;
	u32 nr_settings;
};

/* @saved is to be restored even if this fails. */
int settings_apply(int fs, const struct sampling *sampling, struct saved_settings *saved);
/* Leaves @saved empty. */
void settings_restore(int fs, struct saved_settings *saved);

#endif
