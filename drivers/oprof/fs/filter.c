// SPDX-License-Identifier: GPL-2.0
#include <linux/cgroup.h>
#include <linux/cpumask.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "fs/file.h"
#include "session/confine.h"

static struct oprof_filter *filter_of(const struct oprof_node *node)
{
	return &node->session->settings.sampling.filter;
}

static void pid_show(struct seq_file *m, const struct oprof_node *node)
{
	const struct oprof_filter *filter = filter_of(node);
	unsigned int i;

	for (i = 0; i < filter->nr_processes; i++)
		seq_printf(m, "%s%d", i ? "," : "", pid_vnr(filter->processes[i]));
	seq_puts(m, i ? "\n" : "none\n");
}

static int find_process(const char *text, struct pid **process, struct oprof_why *why)
{
	struct task_struct *task;
	u64 number;
	int err = oprof_parse_number(text, 1, PID_MAX_LIMIT, &number, why);

	if (err)
		return err;
	rcu_read_lock();
	task = pid_task(find_vpid(number), PIDTYPE_PID);
	*process = task ? get_pid(task_tgid(task)) : NULL;
	rcu_read_unlock();
	if (*process)
		return 0;
	return oprof_fail(why, -EINVAL, "there is no process %llu: write a live pid, or none",
			  number);
}

/* Blanks and commas both part a list, so that what pidof or pgrep prints will do. */
static int find_processes(char *text, struct pid **found, unsigned int *count,
			  struct oprof_why *why)
{
	const char *word;
	int err;

	while ((word = strsep(&text, ", \t\r\n"))) {
		if (!*word)
			continue;
		if (*count == OPROF_PROCESSES_MAX)
			return oprof_fail(why, -EINVAL,
					  "a list has at most %d processes: write their parent, or use filter/cgroup",
					  OPROF_PROCESSES_MAX);
		err = find_process(word, &found[*count], why);
		if (err)
			return err;
		++*count;
	}
	return *count ? 0 : oprof_fail(why, -EINVAL, "the list is empty: write a pid, or none");
}

static int pid_store(const struct oprof_node *node, char *text, struct oprof_why *why)
{
	struct pid *found[OPROF_PROCESSES_MAX];
	unsigned int count = 0;
	int err = strcmp(text, "none") ? find_processes(text, found, &count, why) : 0;

	if (!err && count && oprof_is_confined(node->session))
		err = oprof_confine_processes(node->session, found, count, why);
	if (!err)
		oprof_settings_set_processes(&node->session->settings, found, count);
	while (count)
		put_pid(found[--count]);
	return err;
}

static int refuse_member(struct oprof_why *why)
{
	return oprof_fail(why, -EPERM,
			  "choosing others' processes needs CAP_PERFMON: write a process of your own to filter/pid");
}

static void uid_show(struct seq_file *m, const struct oprof_node *node)
{
	if (filter_of(node)->has_user)
		seq_printf(m, "%u\n", from_kuid_munged(seq_user_ns(m), filter_of(node)->user));
	else
		seq_puts(m, "none\n");
}

static int uid_store(const struct oprof_node *node, char *text, struct oprof_why *why)
{
	bool has_user = strcmp(text, "none");
	u64 number = 0;

	if (has_user && oprof_is_confined(node->session))
		return refuse_member(why);
	if (has_user && oprof_parse_number(text, 0, U32_MAX - 1, &number, why))
		return -EINVAL;
	filter_of(node)->user = make_kuid(&init_user_ns, number);
	filter_of(node)->has_user = has_user;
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
	if (oprof_is_confined(node->session))
		return refuse_member(why);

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
	{ .name = "uid", .show = uid_show, .store = uid_store },
	{ .name = "cgroup", .show = cgroup_show, .store = cgroup_store },
	{ .name = "cpus", .show = cpus_show, .store = cpus_store },
	{}
};
