/* SPDX-License-Identifier: GPL-2.0 */
/* A text profile's rows, against the totals in its "#" lines, which are in @status. */
#ifndef OPROF_RECORDING_TEXT_TOTALS_H
#define OPROF_RECORDING_TEXT_TOTALS_H

#include "recording/profile.h"

struct text_row {
	u32 stack;	/* in the profile */
	u32 event;	/* in the status */
	u64 samples;
	u64 weight;
	bool is_late;
};

struct text_rows {
	struct text_row *rows;
	size_t count;
};

/* The rows of "stacks" have only weights. Returns whether their samples came out exact. */
bool text_estimate_samples(struct text_rows *rows, const struct profile *status);

/* Warns if they do not add up. */
bool text_adds_up(const struct text_rows *rows, const struct profile *status, bool has_samples,
		  const char *name);

#endif
