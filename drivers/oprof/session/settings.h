/* SPDX-License-Identifier: GPL-2.0 */
/* What a session's files were set to. Under its lock, and constant during a run. */
#ifndef _OPROF_SESSION_SETTINGS_H
#define _OPROF_SESSION_SETTINGS_H

#include <linux/cpumask.h>

#include "catalog/request.h"
#include "sample/sampler.h"

struct oprof_settings {
	struct oprof_sampling sampling;
	char *cgroup_path;	/* as it was written */
	struct cpumask cpus;	/* empty for all */
	u32 interval;
	u32 buffer_size;
	u32 buffer_watershed;
	struct oprof_request counters[OPROF_COUNTERS_MAX];
};

extern const struct oprof_settings oprof_initial_settings;

void oprof_settings_destroy(struct oprof_settings *settings);
void oprof_settings_copy_sizes(struct oprof_settings *to, const struct oprof_settings *from);
/* The caller destroys and frees the result, which may be NULL. */
struct oprof_settings *oprof_settings_clone(const struct oprof_settings *settings);

void oprof_settings_set_processes(struct oprof_settings *settings, struct pid *const *processes,
				  unsigned int count);
/* This takes over the reference, and @path. */
void oprof_settings_set_cgroup(struct oprof_settings *settings, struct cgroup *cgroup, char *path);

static inline bool oprof_settings_have_cpu(const struct oprof_settings *settings, unsigned int cpu)
{
	return cpumask_empty(&settings->cpus) || cpumask_test_cpu(cpu, &settings->cpus);
}

#endif /* _OPROF_SESSION_SETTINGS_H */
