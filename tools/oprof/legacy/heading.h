/* SPDX-License-Identifier: GPL-2.0 */
/* The lines that open OProfile's reports, and its way of writing a share. */
#ifndef OPROF_LEGACY_HEADING_H
#define OPROF_LEGACY_HEADING_H

#include <stdio.h>

#include "recording/profile.h"

#define PERCENT_SIZE 16

struct legacy_event {
	const char *name;	/* without its mask */
	const char *text;
	const char *mask_text;
	u64 count;		/* the mean period, if the event had a frequency */
	u32 mask;
	bool is_timer;
};

struct legacy_event legacy_describe_event(const struct profile *profile, u32 event);

/* The profiled CPU, in words. */
const char *legacy_cpu_title(const struct profile *profile);

/* The "CPU:" line and one line for each event. Each starts with @prefix. */
void legacy_print_heading(const struct profile *profile, const u32 *events, u32 nr_events,
			  const char *prefix, FILE *out);

/* Seven characters. Returns @text. */
const char *legacy_percent(char text[PERCENT_SIZE], u64 part, u64 whole);

#endif
