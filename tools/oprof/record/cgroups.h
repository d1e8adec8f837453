/* SPDX-License-Identifier: GPL-2.0 */
/* The paths of cgroups, by the numbers that samples have for them. */
#ifndef OPROF_RECORD_CGROUPS_H
#define OPROF_RECORD_CGROUPS_H

#include "util/base.h"
#include "util/hash.h"

struct cgroup_name {
	u32 id;
	char *path;
};

/* A zeroed one is empty. */
struct cgroup_names {
	struct cgroup_name *known;
	u32 count;
	struct hash_index index;
};

/* Learn those that there are now. They may be gone by the time that their samples are read. */
void cgroups_scan(struct cgroup_names *names);
/* From the root of cgroup v2; or NULL if it came and went unseen. */
const char *cgroups_find(struct cgroup_names *names, u32 id);
/* Leaves @names empty. */
void cgroups_forget(struct cgroup_names *names);

#endif
