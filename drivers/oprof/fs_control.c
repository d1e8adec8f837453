// SPDX-License-Identifier: GPL-2.0
#include "buffer.h"
#include "cpus.h"
#include "event.h"
#include "fs.h"
#include "run.h"
#include "stats.h"
#include "store.h"
#include "summary.h"
#include "text.h"

/* Who started the latest run. */
static struct oprof_owner starter;

void oprof_owner_clear(struct oprof_owner *owner)
{
	put_pid(owner->pid);
	owner->pid = NULL;
}

void oprof_owner_set(struct oprof_owner *owner)
{
	oprof_owner_clear(owner);
	owner->pid = get_task_pid(current, PIDTYPE_TGID);
	get_task_comm(owner->comm, current);
}

void oprof_control_exit(void)
{
	oprof_owner_clear(&starter);
}

static void enable_show(struct seq_file *m, const struct oprof_node *node)
{
	seq_printf(m, "%d\n", oprof_running());
}

static int enable_store(const struct oprof_node *node, char *text, struct oprof_why *why)
{
	u64 on;
	int err = oprof_parse_number(text, 0, 1, &on, why);

	if (err || on == oprof_running())
		return err;
	if (!on) {
		oprof_run_stop();
		return 0;
	}

	err = oprof_run_start(why);
	if (!err)
		oprof_owner_set(&starter);
	return err;
}

static int dump_store(const struct oprof_node *node, char *text, struct oprof_why *why)
{
	mutex_lock(&oprof_store_lock);
	oprof_store_flush();
	oprof_buffer_wake();
	mutex_unlock(&oprof_store_lock);
	return 0;
}

static int reset_store(const struct oprof_node *node, char *text, struct oprof_why *why)
{
	u64 yes;
	int err = oprof_parse_number(text, 0, 1, &yes, why);

	if (err || !yes)
		return err;

	oprof_run_harvest();
	mutex_lock(&oprof_store_lock);
	oprof_store_reset(oprof_running());
	oprof_buffer_forget_run();
	mutex_unlock(&oprof_store_lock);
	return 0;
}

static void show_owner(struct seq_file *m, const char *key, const struct oprof_owner *owner)
{
	if (!owner) {
		seq_printf(m, "%s: none\n", key);
		return;
	}
	seq_printf(m, "%s: %d ", key, pid_vnr(owner->pid));
	oprof_text_name(m, owner->comm);
	seq_putc(m, '\n');
}

static void status_show(struct seq_file *m, const struct oprof_node *node)
{
	unsigned int counter;

	seq_printf(m, "running: %d\n", oprof_running());
	show_owner(m, "started_by", oprof_running() ? &starter : NULL);
	show_owner(m, "reader", oprof_buffer_owner());

	seq_puts(m, oprof_running() ? "events:" : "events: none");
	for (counter = 0; oprof_running() && counter < oprof_num_counters(); counter++)
		if (oprof_counter_events[counter])
			seq_printf(m, " %s", oprof_counter_events[counter]->name);
	seq_putc(m, '\n');
}

static void error_log_show(struct seq_file *m, const struct oprof_node *node)
{
	oprof_error_log_show(m);
}

static void events_show(struct seq_file *m, const struct oprof_node *node)
{
	oprof_cpus_show_events(m);
}

/* OProfile's had no newline, and its tools compare the whole file. */
static void bare_cpu_type_show(struct seq_file *m, const struct oprof_node *node)
{
	seq_puts(m, oprof_cpu_type());
}

static void pointer_size_show(struct seq_file *m, const struct oprof_node *node)
{
	seq_printf(m, "%zu\n", sizeof(void *));
}

void oprof_stat_show(struct seq_file *m, const struct oprof_node *node)
{
	enum oprof_stat stat = node->file->stat;

	mutex_lock(&oprof_store_lock);
	oprof_store_flush();
	seq_printf(m, "%llu\n", node->index == OPROF_NO_INDEX ?
		   oprof_stat_total(stat) : oprof_stats_of(node->index)[stat]);
	mutex_unlock(&oprof_store_lock);
}

const struct oprof_file oprof_control_files[] = {
	{ .name = "enable", .show = enable_show, .store = enable_store, .command = true },
	{ .name = "dump", .store = dump_store, .command = true, .any_text = true },
	{ .name = "reset", .store = reset_store, .command = true },
	{ .name = "status", .show = status_show },
	{ .name = "error_log", .show = error_log_show },
	{ .name = "events", .show = events_show, .public = true },
	{ .name = "cpu_type", .show = bare_cpu_type_show, .public = true },
	{ .name = "pointer_size", .show = pointer_size_show, .public = true },
	{ .name = "buffer", .fops = &oprof_buffer_fops },
	{ .name = "summary", .fops = &oprof_view_fops, .view = &oprof_summary_view },
	{ .name = "profile", .fops = &oprof_view_fops, .view = &oprof_profile_view },
	{ .name = "stacks", .fops = &oprof_view_fops, .view = &oprof_stacks_view },
	{}
};
