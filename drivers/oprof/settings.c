// SPDX-License-Identifier: GPL-2.0
#include <linux/oprof.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "cpus.h"
#include "filter.h"
#include "fs.h"
#include "settings.h"

struct oprof_settings oprof_settings = {
	.cpu_buffer_size = SZ_8K,
	.buffer_size = SZ_512K,
	.buffer_watershed = SZ_128K,
};

int oprof_settings_init(void)
{
	unsigned int i;

	oprof_settings.counters = kcalloc(oprof_num_counters(), sizeof(struct oprof_request),
					  GFP_KERNEL);
	if (!oprof_settings.counters)
		return -ENOMEM;
	for (i = 0; i < oprof_num_counters(); i++)
		oprof_settings.counters[i] = (struct oprof_request)OPROF_REQUEST_INIT;
	return 0;
}

void oprof_settings_exit(void)
{
	oprof_filter_clear();
	kfree(oprof_settings.counters);
}

static void *all_settings(unsigned int index)
{
	return &oprof_settings;
}

static const struct {
	const char *word;
	u8 flags;
} separations[] = {
	{ "none", 0 },
	{ "thread", OPROF_SAMPLE_THREAD },
	{ "cpu", OPROF_SAMPLE_CPU },
	{ "thread,cpu", OPROF_SAMPLE_THREAD | OPROF_SAMPLE_CPU },
	{ "all", OPROF_SAMPLE_THREAD | OPROF_SAMPLE_CPU },
};

static void separate_show(struct seq_file *m, const struct oprof_node *node)
{
	unsigned int i = 0;

	while (separations[i].flags != oprof_settings.separate)
		i++;
	seq_printf(m, "%s\n", separations[i].word);
}

static int separate_store(const struct oprof_node *node, char *text, struct oprof_why *why)
{
	const char *word;
	unsigned int i;
	u8 flags = 0;

	while ((word = strsep(&text, ","))) {
		word = strim((char *)word);
		for (i = 0; i < ARRAY_SIZE(separations); i++)
			if (!strcmp(word, separations[i].word))
				break;
		if (i == ARRAY_SIZE(separations))
			return oprof_fail(why, -EINVAL,
					  "\"%.40s\" cannot be separated: write none, thread, cpu or all",
					  word);
		flags |= separations[i].flags;
	}
	oprof_settings.separate = flags;
	return 0;
}

#define SETTING(field, max) \
	OPROF_NUMBER_FILE(struct oprof_settings, all_settings, field, 0, max)

const struct oprof_file oprof_settings_files[] = {
	SETTING(backtrace_depth, OPROF_DEPTH_MAX),
	SETTING(user_stack_size, OPROF_USER_STACK_MAX),
	SETTING(cpu_buffer_size, SZ_4M),
	SETTING(buffer_size, SZ_128M),
	SETTING(buffer_watershed, SZ_128M),
	{ .name = "separate", .show = separate_show, .store = separate_store },
	{}
};
