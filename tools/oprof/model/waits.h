/* SPDX-License-Identifier: GPL-2.0 */
/* Making time off the CPU readable. */
#ifndef OPROF_MODEL_WAITS_H
#define OPROF_MODEL_WAITS_H

#include "recording/profile.h"

#define EVENT_WALL "wall"

struct model;

/* What was left out, so that each pool of idle threads counts as one thread. */
struct idle_pools {
	u32 pools, threads;
	u64 weight;
};

/* If it has both TIMER and off-cpu, make them one event. */
void waits_join_wall(struct profile *profile);
struct idle_pools waits_shrink_pools(struct profile *profile, u64 duration);
/* Name each wait's innermost frame after the function that waits: "read [blocked]". */
void waits_name(struct model *model);

#endif
