// SPDX-License-Identifier: GPL-2.0
#include <linux/debugfs.h>
#include <linux/seq_file.h>

#include "fs/debugfs.h"
#include "fs/text.h"
#include "session/run.h"
#include "source/counter.h"
#include "source/cpu_events.h"
#include "store/rows.h"

static struct dentry *debugfs_dir __ro_after_init;

static void sources_show(struct seq_file *m, struct oprof_session *session)
{
	const struct oprof_source *source;
	unsigned int cpu, counter;

	if (!session->run)
		return;
	for_each_possible_cpu(cpu) {
		for (counter = 0; counter < oprof_num_counters(); counter++) {
			source = &session->run->sources[cpu][counter];
			if (!source->armed)
				continue;
			seq_printf(m, "cpu=%u counter=%u event=%s", cpu, counter,
				   source->event->name);
			if (source->counter.perf)
				oprof_counter_describe(m, source);
			else if (source->timer.period)
				seq_printf(m, " timer period=%llu", source->timer.period);
			seq_putc(m, '\n');
		}
	}
}

static void tables_show(struct seq_file *m, struct oprof_session *session)
{
	const struct oprof_store *store = &session->store;
	const struct oprof_sampler *sampler;
	unsigned int cpu;

	for_each_cpu(cpu, &store->sampling) {
		sampler = store->feeds[cpu].sampler;
		seq_printf(m, "cpu=%u nmi_used=%u irq_used=%u size=%u\n", cpu,
			   READ_ONCE(sampler->nmi.batch->table.used),
			   READ_ONCE(sampler->irq.batch->table.used), sampler->spare->table.size);
	}
	seq_printf(m, "store used=%u limit=%u size=%u\n", oprof_rows_used(store),
		   store->table.limit, store->table.size);
}

static void images_show(struct seq_file *m, struct oprof_session *session)
{
	struct oprof_names *names = session->store.names;
	const struct oprof_label *label;
	unsigned int id;

	for (id = 0; names && id < OPROF_IMAGES_MAX; id++) {
		label = &names->labels.by_id[id];
		if (!label->name)
			continue;
		seq_printf(m, "id=%u canonical=%u held=%d build_id=%*phN name=", id,
			   label->canonical, !!names->labels.images.by_id[id].origin.file,
			   label->build_id_size, label->build_id);
		oprof_text_name(m, label->name);
		seq_putc(m, '\n');
	}
}

static void paths_show(struct seq_file *m, struct oprof_session *session)
{
	unsigned int stat;

	oprof_store_flush(&session->store);
	for (stat = OPROF_NR_PUBLIC_STATS; stat < OPROF_NR_STATS; stat++)
		seq_printf(m, "%s: %llu\n", oprof_stat_names[stat],
			   oprof_store_stat(&session->store, stat));
}

struct debug_file {
	const char *name;
	void (*show)(struct seq_file *m, struct oprof_session *session);
};

static int debug_show(struct seq_file *m, void *unused)
{
	const struct debug_file *file = m->private;

	mutex_lock(&oprof_root->lock);
	mutex_lock(&oprof_root->store.lock);
	file->show(m, oprof_root);
	mutex_unlock(&oprof_root->store.lock);
	mutex_unlock(&oprof_root->lock);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(debug);

void __init oprof_debugfs_init(void)
{
	static const struct debug_file files[] = {
		{ "sources", sources_show },
		{ "tables", tables_show },
		{ "images", images_show },
		{ "paths", paths_show },
	};

	debugfs_dir = debugfs_create_dir("oprof", NULL);
	for (unsigned int i = 0; i < ARRAY_SIZE(files); i++)
		debugfs_create_file(files[i].name, 0400, debugfs_dir, (void *)&files[i],
				    &debug_fops);
}

void oprof_debugfs_exit(void)
{
	debugfs_remove_recursive(debugfs_dir);
}
