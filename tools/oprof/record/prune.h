/* SPDX-License-Identifier: GPL-2.0 */
/* Keeping a series within its bounds. */
#ifndef OPROF_RECORD_PRUNE_H
#define OPROF_RECORD_PRUNE_H

#include "util/base.h"

struct pruner {
	const char *path;
	u64 keep, budget;	/* recordings and bytes; 0 for no limit */
	u64 added;		/* bytes, since the series was last measured */
	u64 last_serial;	/* when it was last looked at; another recorder may share it */
	struct errand *errand;
	struct pruning *pruning;
};

/* With a @budget, copies of sampled files go beside the series from now on. */
void pruner_init(struct pruner *pruner, const char *path, u64 keep, u64 budget);
/* The recording @newest is finished: begin to remove older ones, unless that is going on. */
void pruner_add(struct pruner *pruner, const char *newest, u64 serial);
/* Until it has ended, or is stuck. */
void pruner_wait(struct pruner *pruner);

#endif
