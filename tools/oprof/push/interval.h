/* SPDX-License-Identifier: GPL-2.0 */
/* A recording as requests for Pyroscope: one for each unit and container, or more if it is large. */
#ifndef OPROF_PUSH_INTERVAL_H
#define OPROF_PUSH_INTERVAL_H

#include "export/protobuf.h"
#include "recording/series.h"

/* The server allows 30, ours among them. */
#define EXTRA_LABELS_MAX 25

struct label {
	const char *name, *value;
};

struct interval_options {
	struct label labels[EXTRA_LABELS_MAX];
	u32 nr_labels;
	u64 max_size;		/* of a profile, before it is compressed */
	bool warns_of_files;
};

struct part {
	struct message request;
	u64 samples;
};

struct interval {
	struct part *parts;
	u32 nr_parts;
};

/* Adds NAME=VALUE, to which it keeps pointers. Ends the program on a mistake. */
void interval_option_label(struct interval_options *options, char *text);

/* Once this returns, the recording is no longer needed. */
int interval_load(struct interval *interval, const struct series_member *member,
		  const struct interval_options *options);
void interval_free(struct interval *interval);

#endif
