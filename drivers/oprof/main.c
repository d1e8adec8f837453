// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

#include "cpus.h"
#include "debugfs.h"
#include "filter.h"
#include "fs.h"
#include "run.h"
#include "settings.h"
#include "stats.h"
#include "store.h"
#include "sysfs.h"
#include "worker.h"

static int __init oprof_init(void)
{
	int err;

	oprof_settings_init();
	err = oprof_cpus_init();
	if (err)
		return err;
	err = oprof_stats_init();
	if (err)
		goto exit_cpus;
	err = oprof_worker_init();
	if (err)
		goto exit_stats;
	err = oprof_sysfs_init();
	if (err)
		goto exit_worker;
	oprof_run_init();
	err = oprof_fs_init();
	if (err)
		goto exit_run;
	oprof_debugfs_init();
	return 0;

exit_run:
	oprof_run_exit();
	oprof_sysfs_exit();
exit_worker:
	oprof_worker_exit();
exit_stats:
	oprof_stats_exit();
exit_cpus:
	oprof_cpus_exit();
	return err;
}

/* A run outlives the last unmount, so one may still be going on here. */
static void __exit oprof_exit(void)
{
	oprof_debugfs_exit();
	oprof_fs_exit();
	oprof_run_exit();
	oprof_sysfs_exit();
	oprof_worker_exit();
	oprof_store_exit();
	oprof_filter_clear();
	oprof_stats_exit();
	oprof_cpus_exit();
}

module_init(oprof_init);
module_exit(oprof_exit);

MODULE_DESCRIPTION("System-wide sampling profiler");
MODULE_LICENSE("GPL");
