/* SPDX-License-Identifier: GPL-2.0 */
/* What a user asks a counter to do, and what the CPU needs to be told. */
#ifndef _OPROF_CATALOG_REQUEST_H
#define _OPROF_CATALOG_REQUEST_H

#include <linux/types.h>
#ifndef __KERNEL__
#include <stdbool.h>
#endif

#define OPROF_COUNTERS_MAX	32
#define OPROF_NAME_SIZE		128
#define OPROF_FREQUENCY_MAX	100000
#define OPROF_TIMER_COUNT_MIN	10000

/* A refusal: one sentence with the cause and the mend, without a newline. */
struct oprof_why {
	char text[512];
};

/* The files of one counters/N/, as written. */
struct oprof_request {
	char event[OPROF_NAME_SIZE];		/* empty for "none" */
	char unit_mask[OPROF_NAME_SIZE];	/* empty for "default" */
	__u64 count;
	__u32 frequency;
	__u32 extra;
	bool kernel;
	bool user;
	bool enabled;
};

#define OPROF_REQUEST_INIT \
	{ .frequency = 1000, .kernel = true, .user = true, .enabled = true }

enum oprof_source_kind {
	OPROF_SOURCE_ABSENT,
	OPROF_SOURCE_TIMER,
	OPROF_SOURCE_SOFTWARE,	/* config is a PERF_COUNT_SW_* */
	OPROF_SOURCE_GENERIC,	/* config is a PERF_COUNT_HW_* */
	OPROF_SOURCE_RAW,	/* config is for the CPU's own PMU */
	OPROF_SOURCE_SCHEDULER,
};

struct oprof_encoding {
	/* What profiles call it: the event, and its mask if one was chosen. */
	char name[OPROF_NAME_SIZE];
	__u64 config;
	__u64 config1;
	__u64 counters;		/* those that can count it; 0 leaves that to Linux */
	__u32 tick_ns;		/* set by the driver for a timer that can only fire on the tick */
	enum oprof_source_kind kind;
	__u8 counter;		/* one of counters, such that the whole set fits */
	__u8 precise;
};

#endif /* _OPROF_CATALOG_REQUEST_H */
