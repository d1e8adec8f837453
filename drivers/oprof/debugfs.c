// SPDX-License-Identifier: GPL-2.0
#include <linux/debugfs.h>
#include <linux/seq_file.h>

#include "cpus.h"
#include "debugfs.h"
#include "image.h"
#include "pmu.h"
#include "run.h"
#include "sampler.h"
#include "store.h"
#include "text.h"

static struct dentry *debugfs_dir;

static void sources_show(struct seq_file *m)
{
	const struct oprof_source *source;
	unsigned int cpu, counter;

	for_each_possible_cpu(cpu) {
		for (counter = 0; counter < oprof_num_counters(); counter++) {
			source = oprof_run_source(cpu, counter);
			if (!source || !source->armed)
				continue;
			seq_printf(m, "cpu=%u counter=%u event=%s", cpu, counter,
				   source->event->name);
			if (source->pmu.counter)
				oprof_pmu_describe(m, source);
			else
				seq_printf(m, " timer period=%llu", source->timer.period);
			seq_putc(m, '\n');
		}
	}
}

static void tables_show(struct seq_file *m)
{
	const struct oprof_sampler *sampler;
	unsigned int cpu;

	for_each_cpu(cpu, &oprof_sampler_cpus) {
		sampler = oprof_sampler_of(cpu);
		seq_printf(m, "cpu=%u nmi_used=%u irq_used=%u size=%u\n", cpu,
			   READ_ONCE(sampler->nmi.batch->table.used),
			   READ_ONCE(sampler->irq.batch->table.used), sampler->spare->table.size);
	}
	seq_printf(m, "store used=%u limit=%u size=%u\n", oprof_store_used(),
		   oprof_store.limit, oprof_store.size);
}

static void images_show(struct seq_file *m)
{
	const struct oprof_image *image;
	unsigned int id;

	for (id = 0; oprof_images && id < OPROF_IMAGES_MAX; id++) {
		image = &oprof_images[id];
		if (!image->name)
			continue;
		seq_printf(m, "id=%u canonical=%u held=%d build_id=%*phN name=", id,
			   image->canonical, !!image->origin.file, image->build_id_size,
			   image->build_id);
		oprof_text_name(m, image->name);
		seq_putc(m, '\n');
	}
}

static void paths_show(struct seq_file *m)
{
	unsigned int stat;

	oprof_store_flush();
	for (stat = OPROF_NR_PUBLIC_STATS; stat < OPROF_NR_STATS; stat++)
		seq_printf(m, "%s: %llu\n", oprof_stat_names[stat], oprof_stat_total(stat));
}

struct debug_file {
	const char *name;
	void (*show)(struct seq_file *m);
};

static int debug_show(struct seq_file *m, void *unused)
{
	const struct debug_file *file = m->private;

	mutex_lock(&oprof_run_lock);
	mutex_lock(&oprof_store_lock);
	file->show(m);
	mutex_unlock(&oprof_store_lock);
	mutex_unlock(&oprof_run_lock);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(debug);

void oprof_debugfs_init(void)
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
