// SPDX-License-Identifier: GPL-2.0
#include <linux/cgroup.h>
#include <linux/cpumask.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "fs/file.h"

static void pid_show(struct seq_file *m, const struct oprof_node *node)
{
	struct pid *process = node->session->settings.sampling.filter.process;

	if (process)
		seq_printf(m, "%d\n", pid_vnr(process));
	else
		seq_puts(m, "none\n");
}

static int pid_store(const struct oprof_node *node, char *text, struct oprof_why *why)
{
	struct task_struct *task;
	struct pid *pid = NULL;
	u64 number;
	int err;

	if (strcmp(text, "none")) {
		err = oprof_parse_number(text, 1, PID_MAX_LIMIT, &number, why);
		if (err)
			return err;

		rcu_read_lock();
		task = pid_task(find_vpid(number), PIDTYPE_PID);
		if (task)
			pid = get_pid(task_tgid(task));
		rcu_read_unlock();
		if (!pid)
			return oprof_fail(why, -EINVAL,
					  "there is no process %llu: write a live pid, or none",
					  number);
	}
	oprof_settings_set_process(&node->session->settings, pid);
	return 0;
}

static void cgroup_show(struct seq_file *m, const struct oprof_node *node)
{
	seq_printf(m, "%s\n", node->session->settings.cgroup_path ?: "none");
}

static int cgroup_store(const struct oprof_node *node, char *text, struct oprof_why *why)
{
	struct cgroup *group = ERR_PTR(-ENOENT);
	char *name;

	if (!strcmp(text, "none")) {
		oprof_settings_set_cgroup(&node->session->settings, NULL, NULL);
		return 0;
	}

	name = kstrdup(text, GFP_KERNEL);
	if (!name)
		return -ENOMEM;
#ifdef CONFIG_CGROUPS
	group = cgroup_get_from_path(name);
#endif
	if (IS_ERR(group)) {
		kfree(name);
		return oprof_fail(why, -EINVAL,
				  "there is no cgroup \"%.200s\": write a path from the root of cgroup v2, or none",
				  text);
	}
	oprof_settings_set_cgroup(&node->session->settings, group, name);
	return 0;
}

static void cpus_show(struct seq_file *m, const struct oprof_node *node)
{
	const struct cpumask *cpus = &node->session->settings.cpus;

	if (cpumask_empty(cpus))
		seq_puts(m, "all\n");
	else
		seq_printf(m, "%*pbl\n", cpumask_pr_args(cpus));
}

static int cpus_store(const struct oprof_node *node, char *text, struct oprof_why *why)
{
	cpumask_var_t list;
	int err = 0;

	if (!zalloc_cpumask_var(&list, GFP_KERNEL))
		return -ENOMEM;

	/* cpulist_parse() would ignore all but the first line. */
	if (strcmp(text, "all") &&
	    (strchr(text, '\n') || cpulist_parse(text, list) || cpumask_empty(list) ||
	     !cpumask_subset(list, cpu_possible_mask)))
		err = oprof_fail(why, -EINVAL,
				 "\"%.40s\" is not a list of this machine's CPUs: write some of %*pbl, or all",
				 text, cpumask_pr_args(cpu_possible_mask));
	else
		cpumask_copy(&node->session->settings.cpus, list);

	free_cpumask_var(list);
	return err;
}

const struct oprof_file oprof_filter_files[] = {
	{ .name = "pid", .show = pid_show, .store = pid_store },
	{ .name = "cgroup", .show = cgroup_show, .store = cgroup_store },
	{ .name = "cpus", .show = cpus_show, .store = cpus_store },
	{}
};
