// SPDX-License-Identifier: GPL-2.0
#include <linux/cgroup.h>
#include <linux/cpumask.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "filter.h"
#include "fs.h"

/* How far up its ancestry a task is followed. */
#define GENERATIONS_MAX	256

static struct pid *process;
static struct cgroup *cgroup;
static char *written_path;
static struct cpumask cpus;	/* empty for all */

bool oprof_filter_on_tasks(void)
{
	return process || cgroup;
}

static bool descends_from_process(struct task_struct *task)
{
	unsigned int i;

	/* Every line of ancestors ends at the idle task, which is pid 0. */
	for (i = 0; i < GENERATIONS_MAX && task->pid && pid_alive(task); i++) {
		if (task_tgid(task) == process)
			return true;
		task = rcu_dereference(task->real_parent);
	}
	return false;
}

/**
 * oprof_filter_admits_current() - whether to sample the current task
 *
 * Context: Any, NMI included.
 * Return: true if it passes every filter.
 */
bool oprof_filter_admits_current(void)
{
	bool admitted;

	rcu_read_lock();
	admitted = (!cgroup || task_under_cgroup_hierarchy(current, cgroup)) &&
		   (!process || descends_from_process(current));
	rcu_read_unlock();
	return admitted;
}

bool oprof_filter_admits_cpu(unsigned int cpu)
{
	return cpumask_empty(&cpus) || cpumask_test_cpu(cpu, &cpus);
}

static void set_process(struct pid *pid)
{
	put_pid(process);
	process = pid;
}

static void set_cgroup(struct cgroup *group, char *name)
{
#ifdef CONFIG_CGROUPS
	if (cgroup)
		cgroup_put(cgroup);
#endif
	kfree(written_path);
	cgroup = group;
	written_path = name;
}

void oprof_filter_clear(void)
{
	set_process(NULL);
	set_cgroup(NULL, NULL);
}

static void pid_show(struct seq_file *m, const struct oprof_node *node)
{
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
	set_process(pid);
	return 0;
}

static void cgroup_show(struct seq_file *m, const struct oprof_node *node)
{
	seq_printf(m, "%s\n", written_path ?: "none");
}

static int cgroup_store(const struct oprof_node *node, char *text, struct oprof_why *why)
{
	struct cgroup *group = ERR_PTR(-ENOENT);
	char *name;

	if (!strcmp(text, "none")) {
		set_cgroup(NULL, NULL);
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
	set_cgroup(group, name);
	return 0;
}

static void cpus_show(struct seq_file *m, const struct oprof_node *node)
{
	if (cpumask_empty(&cpus))
		seq_puts(m, "all\n");
	else
		seq_printf(m, "%*pbl\n", cpumask_pr_args(&cpus));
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
		cpumask_copy(&cpus, list);

	free_cpumask_var(list);
	return err;
}

const struct oprof_file oprof_filter_files[] = {
	{ .name = "pid", .show = pid_show, .store = pid_store },
	{ .name = "cgroup", .show = cgroup_show, .store = cgroup_store },
	{ .name = "cpus", .show = cpus_show, .store = cpus_store },
	{}
};
