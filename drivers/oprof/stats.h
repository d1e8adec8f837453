/* SPDX-License-Identifier: GPL-2.0 */
/* What became of each sample. The totals are under oprof_store_lock. */
#ifndef _OPROF_STATS_H
#define _OPROF_STATS_H

#include <linux/types.h>

enum oprof_stat {
	OPROF_STAT_RECEIVED,
	OPROF_STAT_STORED,
	OPROF_STAT_FILTERED,
	OPROF_STAT_LOST_OVERFLOW,
	OPROF_STAT_LOST_STORE_FULL,
	OPROF_STAT_LOST_NO_REGS,
	OPROF_STAT_FOLDED,
	OPROF_STAT_TRUNCATED,
	OPROF_STAT_UNRESOLVED_BUSY,
	OPROF_STAT_UNRESOLVED_NO_MAPPING,
	OPROF_STAT_UNRESOLVED_TASK_GONE,
	OPROF_STAT_UNRESOLVED_IMAGES_FULL,
	OPROF_NR_PUBLIC_STATS,

	/* How user addresses were resolved; only debugfs shows these. */
	OPROF_STAT_PATH_CACHED = OPROF_NR_PUBLIC_STATS,
	OPROF_STAT_PATH_LOCKLESS,
	OPROF_STAT_PATH_LOCKED,
	OPROF_STAT_PATH_PAGE,
	OPROF_STAT_PATH_DEFERRED,
	OPROF_NR_STATS
};

extern const char *const oprof_stat_names[OPROF_NR_STATS];

int oprof_stats_init(void);
void oprof_stats_exit(void);
void oprof_stats_reset(void);
u64 *oprof_stats_of(unsigned int cpu);
u64 oprof_stat_total(enum oprof_stat stat);

#endif /* _OPROF_STATS_H */
