// SPDX-License-Identifier: GPL-2.0
#include "base/stats.h"

const char *const oprof_stat_names[OPROF_NR_STATS] = {
	[OPROF_STAT_RECEIVED]			= "sample_received",
	[OPROF_STAT_STORED]			= "sample_stored",
	[OPROF_STAT_FILTERED]			= "sample_filtered",
	[OPROF_STAT_LOST_OVERFLOW]		= "sample_lost_overflow",
	[OPROF_STAT_LOST_STORE_FULL]		= "sample_lost_store_full",
	[OPROF_STAT_LOST_NO_REGS]		= "sample_lost_no_regs",
	[OPROF_STAT_FOLDED]			= "folded",
	[OPROF_STAT_TRUNCATED]			= "backtrace_truncated",
	[OPROF_STAT_UNRESOLVED_BUSY]		= "unresolved_busy",
	[OPROF_STAT_UNRESOLVED_NO_MAPPING]	= "unresolved_no_mapping",
	[OPROF_STAT_UNRESOLVED_TASK_GONE]	= "unresolved_task_gone",
	[OPROF_STAT_UNRESOLVED_SYMBOLS_FULL]	= "unresolved_symbols_full",
	[OPROF_STAT_UNRESOLVED_IMAGES_FULL]	= "unresolved_images_full",
	[OPROF_STAT_LATE]			= "late",
	[OPROF_STAT_RING_FULL]			= "snapshot_ring_full",
	[OPROF_STAT_PATH_CACHED]		= "cached",
	[OPROF_STAT_PATH_LOCKLESS]		= "lockless",
	[OPROF_STAT_PATH_LOCKED]		= "locked",
	[OPROF_STAT_PATH_PAGE]			= "page",
	[OPROF_STAT_PATH_DEFERRED]		= "deferred",
};
