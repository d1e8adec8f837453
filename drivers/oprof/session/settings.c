// SPDX-License-Identifier: GPL-2.0
#include <linux/sizes.h>
#include <linux/slab.h>

#include "session/settings.h"

const struct oprof_settings oprof_initial_settings = {
	.sampling.unwind_depth = OPROF_UNWIND_DEPTH_MAX,
	.sampling.cpu_buffer_size = SZ_8K,
	.buffer_size = SZ_512K,
	.buffer_watershed = SZ_128K,
	.counters = { [0 ... OPROF_COUNTERS_MAX - 1] = OPROF_REQUEST_INIT },
};

void oprof_settings_destroy(struct oprof_settings *settings)
{
	oprof_settings_set_processes(settings, NULL, 0);
	oprof_settings_set_cgroup(settings, NULL, NULL);
}

void oprof_settings_copy_sizes(struct oprof_settings *to, const struct oprof_settings *from)
{
	to->sampling.cpu_buffer_size = from->sampling.cpu_buffer_size;
	to->buffer_size = from->buffer_size;
	to->buffer_watershed = from->buffer_watershed;
}

struct oprof_settings *oprof_settings_clone(const struct oprof_settings *settings)
{
	struct oprof_settings *clone = kmemdup(settings, sizeof(*settings), GFP_KERNEL_ACCOUNT);
	unsigned int i;

	if (!clone)
		return NULL;
#ifdef CONFIG_CGROUPS
	if (settings->sampling.filter.cgroup) {
		clone->cgroup_path = kstrdup(settings->cgroup_path, GFP_KERNEL_ACCOUNT);
		if (!clone->cgroup_path) {
			kfree(clone);
			return NULL;
		}
		cgroup_get(clone->sampling.filter.cgroup);
	}
#endif
	for (i = 0; i < clone->sampling.filter.nr_processes; i++)
		get_pid(clone->sampling.filter.processes[i]);
	return clone;
}

void oprof_settings_set_processes(struct oprof_settings *settings, struct pid *const *processes,
				  unsigned int count)
{
	struct oprof_filter *filter = &settings->sampling.filter;

	while (filter->nr_processes)
		put_pid(filter->processes[--filter->nr_processes]);
	while (filter->nr_processes < count)
		filter->processes[filter->nr_processes++] = get_pid(*processes++);
}

void oprof_settings_set_cgroup(struct oprof_settings *settings, struct cgroup *cgroup, char *path)
{
#ifdef CONFIG_CGROUPS
	if (settings->sampling.filter.cgroup)
		cgroup_put(settings->sampling.filter.cgroup);
#endif
	kfree(settings->cgroup_path);
	settings->sampling.filter.cgroup = cgroup;
	settings->cgroup_path = path;
}
