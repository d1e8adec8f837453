/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the files of oprofilefs were set to. Under oprof_run_lock, and constant
 * during a run, when samplers read it freely.
 */
#ifndef _OPROF_SETTINGS_H
#define _OPROF_SETTINGS_H

#include <linux/minmax.h>

#include "catalog/request.h"

struct oprof_settings {
	u32 backtrace_depth;
	u32 user_stack_size;
	u32 cpu_buffer_size;
	u32 buffer_size;
	u32 buffer_watershed;
	u8 separate;	/* OPROF_SAMPLE_THREAD, OPROF_SAMPLE_CPU */
	struct oprof_request counters[OPROF_COUNTERS_MAX];
};

extern struct oprof_settings oprof_settings;

void oprof_settings_init(void);

/* The most frames that a sample can have. */
static inline unsigned int oprof_settings_depth(void)
{
	return max(oprof_settings.backtrace_depth, 1U);
}

static inline bool oprof_settings_snapshots(void)
{
	return oprof_settings.backtrace_depth && oprof_settings.user_stack_size;
}

#endif /* _OPROF_SETTINGS_H */
