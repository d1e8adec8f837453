/* SPDX-License-Identifier: GPL-2.0 */
/* A model that the driver keeps feeding, and whose counts change only when told to. */
#ifndef OPROF_VIEWS_LIVE_H
#define OPROF_VIEWS_LIVE_H

#include "model/model.h"
#include "record/collector.h"

struct live {
	struct collector *collector;
	u64 span;			/* the nanoseconds that the counts cover */

	/* private */
	struct model model;		/* borrows the collector's profile, but for its stacks */
	struct profile_stack *stacks;
	u32 nr_stacks;
	u64 advanced_at;
};

int live_open(struct live *live, const struct sampling *sampling);
void live_close(struct live *live);

/* Takes in the samples since the last call: on top of the earlier ones, or in their place. */
int live_advance(struct live *live, bool accumulate);
/* The model lasts until the collector is next used. */
struct model *live_model(struct live *live);

#endif
