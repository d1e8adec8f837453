// SPDX-License-Identifier: GPL-2.0
#include <linux/uidgid.h>

#include "fs/buffer.h"
#include "fs/file.h"
#include "fs/summary.h"
#include "fs/text.h"
#include "fs/unwind_tables.h"
#include "session/reader.h"
#include "session/run.h"
#include "source/cpu_events.h"

static void enable_show(struct seq_file *m, const struct oprof_node *node)
{
	seq_printf(m, "%d\n", !!node->session->run);
}

/* The reader, if the caller is another process, whose doings it will want to know of. */
static struct oprof_reader *other_reader(const struct oprof_session *session)
{
	struct oprof_reader *reader = session->reader;

	return reader && reader->owner.pid != task_tgid(current) ? reader : NULL;
}

static int start(struct oprof_session *session, struct oprof_why *why)
{
	struct oprof_reader *reader = session->reader;
	int err = oprof_run_start(session, why);

	if (!err && reader) {
		oprof_owner_put(&reader->stopper);
		reader->stopper.pid = NULL;
	}
	return err;
}

static void stop(struct oprof_session *session)
{
	struct oprof_reader *reader = other_reader(session);

	if (session->run && reader) {
		oprof_owner_get_current(&reader->stopper, session);
		reader->stops++;
	}
	oprof_run_stop(session);
}

static int enable_store(const struct oprof_node *node, char *text, struct oprof_why *why)
{
	u64 on;
	int err = oprof_parse_number(text, 0, 1, &on, why);

	if (err)
		return err;
	if (on)
		return start(node->session, why);
	stop(node->session);
	return 0;
}

static int dump_store(const struct oprof_node *node, char *text, struct oprof_why *why)
{
	struct oprof_store *store = &node->session->store;

	mutex_lock(&store->lock);
	oprof_store_catch_up(store);
	oprof_store_wake_reader(store);
	mutex_unlock(&store->lock);
	return 0;
}

static int reset_store(const struct oprof_node *node, char *text, struct oprof_why *why)
{
	struct oprof_session *session = node->session;
	struct oprof_reader *reader = other_reader(session);
	u64 yes, discarded;
	int err = oprof_parse_number(text, 0, 1, &yes, why);

	if (err || !yes)
		return err;

	oprof_run_harvest(session);
	mutex_lock(&session->store.lock);
	discarded = oprof_store_reset(&session->store, session->run);
	mutex_unlock(&session->store.lock);
	if (reader) {
		reader->resets++;
		reader->discarded += discarded;
	}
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

static void show_meddling(struct seq_file *m, const struct oprof_reader *reader)
{
	if (reader->stopper.pid)
		show_owner(m, "stopped_by", &reader->stopper);
	if (reader->stops)
		seq_printf(m, "stops: %llu\n", reader->stops);
	if (reader->resets)
		seq_printf(m, "resets: %llu\ndiscarded: %llu\n", reader->resets, reader->discarded);
}

static void status_show(struct seq_file *m, const struct oprof_node *node)
{
	struct oprof_session *session = node->session;
	struct oprof_event **events = session->store.events.by_counter;
	const struct oprof_run *run = session->run;
	unsigned int counter;

	seq_printf(m, "running: %d\n", !!run);
	show_owner(m, "started_by", run ? &run->starter : NULL);
	show_owner(m, "reader", session->reader ? &session->reader->owner : NULL);
	if (session->reader)
		show_meddling(m, session->reader);

	seq_puts(m, run ? "events:" : "events: none");
	for (counter = 0; run && counter < oprof_num_counters(); counter++)
		if (events[counter])
			seq_printf(m, " %s", events[counter]->name);
	seq_printf(m, "\nowner: %u\n", from_kuid_munged(seq_user_ns(m), session->uid));
	if (oprof_is_confined(session))
		seq_puts(m, "confined: 1\n");

	mutex_lock(&session->store.lock);
	seq_printf(m, "memory: %zu\n", oprof_store_memory(&session->store));
	seq_printf(m, "unwind_memory: %zu\n", session->store.unwind_memory);
	mutex_unlock(&session->store.lock);
}

static void error_log_show(struct seq_file *m, const struct oprof_node *node)
{
	oprof_error_log_show(&node->session->log, m, INVALID_UID);
}

static void events_show(struct seq_file *m, const struct oprof_node *node)
{
	oprof_cpu_events_show(m);
}

/* OProfile's had no newline, and its tools compare the whole file. */
static void cpu_type_show(struct seq_file *m, const struct oprof_node *node)
{
	seq_puts(m, oprof_cpu_type());
}

static void pointer_size_show(struct seq_file *m, const struct oprof_node *node)
{
	seq_printf(m, "%zu\n", sizeof(void *));
}

static void stat_show(struct seq_file *m, const struct oprof_node *node)
{
	struct oprof_store *store = &node->session->store;

	mutex_lock(&store->lock);
	oprof_store_flush(store);
	seq_printf(m, "%llu\n", node->index == OPROF_NO_INDEX ?
		   oprof_store_stat(store, node->stat) :
		   store->feeds[node->index].stats[node->stat]);
	mutex_unlock(&store->lock);
}

/* Each file of stats/ is this one, under the name of its statistic. */
const struct oprof_file oprof_stat_file = { .show = stat_show };

const struct oprof_file oprof_control_files[] = {
	{ .name = "enable", .show = enable_show, .store = enable_store, .command = true },
	{ .name = "dump", .store = dump_store, .command = true, .any_text = true },
	{ .name = "reset", .store = reset_store, .command = true },
	{ .name = "status", .show = status_show },
	{ .name = "error_log", .show = error_log_show },
	{ .name = "events", .show = events_show, .public = true },
	{ .name = "cpu_type", .show = cpu_type_show, .public = true },
	{ .name = "pointer_size", .show = pointer_size_show, .public = true },
	{ .name = "buffer", .fops = &oprof_buffer_fops },
#ifdef CONFIG_OPROF_UNWIND_TABLES
	{ .name = "unwind_tables", .fops = &oprof_unwind_tables_fops },
#endif
	{ .name = "summary", .fops = &oprof_view_fops, .view = &oprof_summary_view },
	{ .name = "profile", .fops = &oprof_view_fops, .view = &oprof_profile_view },
	{ .name = "stacks", .fops = &oprof_view_fops, .view = &oprof_stacks_view },
	{}
};
