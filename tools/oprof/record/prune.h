/* SPDX-License-Identifier: GPL-2.0 */
/* Keeping a series within its bounds. */
#ifndef OPROF_RECORD_PRUNE_H
#define OPROF_RECORD_PRUNE_H

#include "util/base.h"

struct pruner {
	const char *path;
	u64 keep, budget;	/* recordings and bytes; 0 for no limit */
	u64 added;		/* bytes, since the series was last measured */
};

/*
 * With a @budget, copies of sampled files go beside the series from now on. Returns the
 * series' last serial, or 0.
 */
u64 pruner_init(struct pruner *pruner, const char *path, u64 keep, u64 budget);
/*
 * The recording @newest is finished: remove older ones as need be. Returns the last serial
 * if it had to look, and otherwise 0.
 */
u64 pruner_add(struct pruner *pruner, const char *newest);

#endif
