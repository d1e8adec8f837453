// SPDX-License-Identifier: GPL-2.0
#include <linux/sizes.h>

#include "fs/file.h"

/* Beside the flags of a sample. */
#define BY_CGROUP	0x80

static const struct {
	const char *word;
	u8 flags;
} separations[] = {
	{ "none", 0 },
	{ "thread", OPROF_SAMPLE_THREAD },
	{ "cpu", OPROF_SAMPLE_CPU },
	{ "thread,cpu", OPROF_SAMPLE_THREAD | OPROF_SAMPLE_CPU },
	{ "cgroup", BY_CGROUP },
	{ "thread,cgroup", OPROF_SAMPLE_THREAD | BY_CGROUP },
	{ "all", OPROF_SAMPLE_THREAD | OPROF_SAMPLE_CPU },
};

static void separate_show(struct seq_file *m, const struct oprof_node *node)
{
	const struct oprof_sampling *sampling = &node->session->settings.sampling;
	unsigned int i = 0;

	while (separations[i].flags != (sampling->separate | sampling->by_cgroup * BY_CGROUP))
		i++;
	seq_printf(m, "%s\n", separations[i].word);
}

static int separate_store(const struct oprof_node *node, char *text, struct oprof_why *why)
{
	unsigned int i;
	char *word;
	u8 flags = 0;

	while ((word = strsep(&text, ","))) {
		word = strim(word);
		for (i = 0; i < ARRAY_SIZE(separations); i++)
			if (!strcmp(word, separations[i].word))
				break;
		if (i == ARRAY_SIZE(separations))
			return oprof_fail(why, -EINVAL,
					  "\"%.40s\" cannot be separated: write none, thread, cpu, cgroup or all",
					  word);
		flags |= separations[i].flags;
	}
	if (flags & BY_CGROUP && flags & OPROF_SAMPLE_CPU)
		return oprof_fail(why, -EINVAL,
				  "cpu and cgroup cannot both be separated: choose one");
	node->session->settings.sampling.separate = flags & ~BY_CGROUP;
	node->session->settings.sampling.by_cgroup = flags & BY_CGROUP;
	return 0;
}

#define SETTING(name, member, max) \
	OPROF_NUMBER_FILE(name, oprof_initial_settings.member, 0, 0, max)

const struct oprof_file oprof_settings_files[] = {
	SETTING("backtrace_depth", sampling.backtrace_depth, OPROF_DEPTH_MAX),
#ifdef CONFIG_OPROF_UNWIND_TABLES
	SETTING("unwind_depth", sampling.unwind_depth, OPROF_UNWIND_DEPTH_MAX),
#endif
	SETTING("user_stack_size", sampling.user_stack_size, OPROF_USER_STACK_MAX),
	SETTING("cpu_buffer_size", sampling.cpu_buffer_size, SZ_4M),
	SETTING("buffer_size", buffer_size, SZ_128M),
	SETTING("buffer_watershed", buffer_watershed, SZ_128M),
	SETTING("interval", interval, 3600 * MSEC_PER_SEC),
	{ .name = "separate", .show = separate_show, .store = separate_store },
	{}
};
