// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

#include "base/work.h"
#include "fs/debugfs.h"
#include "fs/super.h"
#include "fs/sysfs.h"
#include "session/hotplug.h"
#include "session/session.h"
#include "source/cpu_events.h"

static int __init oprof_init(void)
{
	int err;

	err = oprof_cpu_events_init();
	if (err)
		return err;
	err = oprof_work_init();
	if (err)
		goto exit_cpu_events;
	err = oprof_hotplug_init();
	if (err)
		goto exit_work;
	err = oprof_sessions_init();
	if (err)
		goto exit_hotplug;
	err = oprof_sysfs_init();
	if (err)
		goto exit_sessions;
	err = oprof_fs_init();
	if (err)
		goto exit_sysfs;
	oprof_debugfs_init();
	return 0;

exit_sysfs:
	oprof_sysfs_exit();
exit_sessions:
	oprof_sessions_exit();
exit_hotplug:
	oprof_hotplug_exit();
exit_work:
	oprof_work_exit();
exit_cpu_events:
	oprof_cpu_events_exit();
	return err;
}

static void __exit oprof_exit(void)
{
	oprof_debugfs_exit();
	oprof_fs_exit();
	oprof_sysfs_exit();
	oprof_sessions_exit();
	oprof_hotplug_exit();
	oprof_work_exit();
	oprof_cpu_events_exit();
}

module_init(oprof_init);
module_exit(oprof_exit);

MODULE_DESCRIPTION("System-wide sampling profiler");
MODULE_LICENSE("GPL");
