/* SPDX-License-Identifier: GPL-2.0 */
/* What ocount's command line and its layouts share. */
#ifndef OPROF_LEGACY_OCOUNT_H
#define OPROF_LEGACY_OCOUNT_H

#include "stat/run.h"

struct ocount {
	struct counting counting;
	char *labels[EVENTS_MAX];	/* the specs as they were typed */
	int mode;			/* the letter of its option, or 0 */
	bool by_cpu, by_thread, brief, verbose;
	const char *output;
	FILE *out;
	bool has_printed;
};

/* The counting's data is the struct ocount. */
int ocount_print(const struct counting *counting, const struct progress *progress);

#endif
