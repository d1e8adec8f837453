/* SPDX-License-Identifier: GPL-2.0 */
/* Picks the records of a growing jitdump whose code was at given addresses at given times. */
#ifndef OPROF_SYMBOLS_KEEP_DUMP_H
#define OPROF_SYMBOLS_KEEP_DUMP_H

#include <stdio.h>

#include "symbols/jitdump.h"
#include "util/hash.h"

/* In nanoseconds of CLOCK_MONOTONIC. */
struct period {
	u64 since, until;
};

/* A zeroed one is empty. */
struct dump_picker {
	struct jitdump_header header;	/* for the copy; valid once something has been picked */
	const char *problem;		/* why the rest of the dump is not read */

	/* private */
	struct dump_entry *entries;
	u32 nr_entries;
	struct hash_index by_serial;
	off_t indexed, described_from;
	bool is_untimed, is_closed;
	struct sighting *wanted;	/* by ascending address */
	size_t nr_wanted;
	bool has_news;
};

/* These @addresses were sampled within @period. */
void dump_picker_want(struct dump_picker *picker, const u64 *addresses, size_t count,
		      struct period period);
/*
 * Writes to @out the records among the first @size bytes of @dump that have yet to be
 * picked. If one has a time outside the process's @life, then none is believed.
 */
void dump_picker_pick(struct dump_picker *picker, FILE *dump, off_t size, struct period life,
		      FILE *out);
/* What was picked has not been kept. */
void dump_picker_unpick(struct dump_picker *picker);
/* Begin another output. Addresses whose records may be still to come stay wanted. */
void dump_picker_restart(struct dump_picker *picker, u64 now);
/* The next dump is another file. */
void dump_picker_forget(struct dump_picker *picker);
void dump_picker_free(struct dump_picker *picker);

#endif
