// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <endian.h>
#include <string.h>

#include "export/formats.h"
#include "model/cgroup.h"
#include "model/intervals.h"
#include "push/interval.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/escape.h"
#include "util/options.h"

/* The server's defaults. */
#define STACKS_MAX	16000
#define LABEL_NAME_MAX	1024
#define LABEL_VALUE_MAX	2048

/* The fields of Pyroscope's push.v1 messages. */
enum { REQUEST_SERIES = 1 };
enum { SERIES_LABEL = 1, SERIES_SAMPLE };
enum { LABEL_NAME = 1, LABEL_VALUE };
enum { SAMPLE_PROFILE = 1 };

/* The stacks that have the same labels. Without a cgroup, both names are NULL. */
struct group {
	char *unit, *container;
	u32 *stacks;
	u32 nr_stacks;
	u32 nr_parts;
};

struct packer {
	const struct interval_options *options;
	struct interval *interval;
	struct export export;
	struct names keys;	/* of the groups */
	struct group *groups;
	u32 nr_groups;
};

static bool has_label(const struct interval_options *options, const char *name)
{
	for (u32 i = 0; i < options->nr_labels; i++)
		if (!strcmp(options->labels[i].name, name))
			return true;
	return false;
}

void interval_option_label(struct interval_options *options, char *text)
{
	size_t length = 0;
	char *value;

	while (isalnum((u8)text[length]) || text[length] == '_')
		length++;
	if (!length || isdigit((u8)*text) || text[length] != '=' || !text[length + 1])
		usage_error("--label takes NAME=VALUE, with a name of letters, digits and '_', not '%s'",
			    text);
	text[length] = '\0';
	value = escape(text + length + 1, "");
	if (length > LABEL_NAME_MAX || strlen(value) > LABEL_VALUE_MAX)
		usage_error("--label takes a name of up to %d bytes and a value of up to %d",
			    LABEL_NAME_MAX, LABEL_VALUE_MAX);
	free(value);
	if (!strncmp(text, "__", 2) || !strcmp(text, "unit") || !strcmp(text, "container"))
		usage_error("--label cannot set '%s', which is reserved", text);
	if (has_label(options, text))
		usage_error("--label sets '%s' twice", text);
	if (options->nr_labels == EXTRA_LABELS_MAX)
		usage_error("--label can be given %d times at most", EXTRA_LABELS_MAX);
	options->labels[options->nr_labels++] = (struct label){ text, text + length + 1 };
}

static void put_label(struct message *series, const struct label *label)
{
	char *value = escape(label->value, "");
	struct message pair = {};

	pb_bytes(&pair, LABEL_NAME, label->name, strlen(label->name));
	pb_bytes(&pair, LABEL_VALUE, value, strlen(value));
	pb_message(series, SERIES_LABEL, &pair);
	free(value);
}

static void put_labels(struct message *series, const struct packer *packer,
		       const struct group *group)
{
	bool is_contained = group->container && strcmp(group->container, CGROUP_NO_CONTAINER) != 0;
	const struct label ours[] = {
		{ "__name__",	  "process_cpu" },
		{ "service_name", is_contained ? group->container : group->unit ?: "oprof" },
		{ "host",	  packer->export.model->profile.system.hostname },
		{ "unit",	  group->unit },
		{ "container",	  group->container },
	};

	for (size_t i = 0; i < ARRAY_SIZE(ours); i++)
		if (ours[i].value && !has_label(packer->options, ours[i].name))
			put_label(series, &ours[i]);
	for (u32 i = 0; i < packer->options->nr_labels; i++)
		put_label(series, &packer->options->labels[i]);
}

/* Returns its size before compression, which is how gzip ends. */
static u32 put_profile(struct message *sample, const struct export *export,
		       const struct pprof_part *part)
{
	u32 plain_size;
	size_t size;
	char *bytes;
	FILE *out = open_memstream(&bytes, &size);

	if (!out)
		die("out of memory");
	write_pprof_part(export, part, out);
	if (ferror(out) || fclose(out))
		die("out of memory");
	memcpy(&plain_size, bytes + size - sizeof(plain_size), sizeof(plain_size));
	pb_bytes(sample, SAMPLE_PROFILE, bytes, size);
	free(bytes);
	return le32toh(plain_size);
}

/* Fails if these stacks are too large for one profile. */
static bool add_part(struct packer *packer, struct group *group, const u32 *stacks, u32 count)
{
	const struct profile *profile = &packer->export.model->profile;
	/* The server takes profiles with the same labels and millisecond for copies, and drops them. */
	u64 time = profile->system.start_time + group->nr_parts * NSEC_PER_MSEC;
	struct message sample = {}, series = {};
	struct part *part;

	if (put_profile(&sample, &packer->export, &(struct pprof_part){ stacks, count, time }) >
	    packer->options->max_size && count > 1) {
		free(sample.bytes);
		return false;
	}
	part = array_push(packer->interval->parts, packer->interval->nr_parts);
	put_labels(&series, packer, group);
	pb_message(&series, SERIES_SAMPLE, &sample);
	pb_message(&part->request, REQUEST_SERIES, &series);
	for (u32 i = 0; i < count; i++)
		part->samples += profile->stacks[stacks[i]].samples;
	group->nr_parts++;
	return true;
}

static void pack_group(struct packer *packer, struct group *group)
{
	for (u32 done = 0, count = STACKS_MAX; done < group->nr_stacks; done += count) {
		count = min_t(u32, 2 * count, STACKS_MAX);
		count = min(count, group->nr_stacks - done);
		while (!add_part(packer, group, group->stacks + done, count))
			count /= 2;
	}
}

static u32 find_group(struct packer *packer, const char *cgroup)
{
	struct group group = {
		.unit = cgroup ? cgroup_unit(cgroup) : NULL,
		.container = cgroup ? cgroup_container(cgroup) : NULL,
	};
	u32 position = names_addf(&packer->keys, "%s/%s", group.unit ?: "", group.container ?: "");

	if (position == packer->nr_groups) {
		*array_push(packer->groups, packer->nr_groups) = group;
	} else {
		free(group.unit);
		free(group.container);
	}
	return position;
}

static void pack(struct packer *packer)
{
	const struct model *model = packer->export.model;
	const struct profile *profile = &model->profile;
	u32 *context_groups = xcalloc(profile->nr_contexts + 1, sizeof(*context_groups));

	for (u32 i = 0; i < profile->nr_contexts; i++)
		context_groups[i] = find_group(packer, context_cgroup(profile, &profile->contexts[i]));
	for (u32 i = 0; i < profile->nr_stacks; i++) {
		const struct profile_stack *stack = &profile->stacks[i];
		const struct profile_context *context = model_context(model, stack);
		struct group *group = &packer->groups[context_groups[stack->context]];

		if (stack->samples && context->event == packer->export.events[0] &&
		    !(context->flags & OPROF_SAMPLE_IDLE))
			*array_push(group->stacks, group->nr_stacks) = i;
	}
	for (u32 i = 0; i < packer->nr_groups; i++) {
		pack_group(packer, &packer->groups[i]);
		free(packer->groups[i].unit);
		free(packer->groups[i].container);
		free(packer->groups[i].stacks);
	}
	free(packer->groups);
	names_free(&packer->keys);
	free(context_groups);
}

/* As in cpu_time_of(), each sample of cycles at a steady frequency stands for one period. */
static void recast_as_timer(struct profile *profile, u32 position)
{
	struct profile_event *event = &profile->events[position];

	free(event->source);
	event->source = xstrdup("timer");
	event->count = NSEC_PER_SEC / event->frequency;
	for (u32 i = 0; i < profile->nr_stacks; i++)
		if (profile->contexts[profile->stacks[i].context].event == position)
			profile->stacks[i].weight = profile->stacks[i].samples * event->count;
}

static int find_cpu_time(struct profile *profile, const char *path, u32 *position)
{
	for (*position = 0; *position < profile->nr_events; ++*position)
		if (!strcmp(profile->events[*position].name, "TIMER"))
			return 0;

	for (*position = 0; *position < profile->nr_events; ++*position) {
		const struct profile_event *event = &profile->events[*position];

		if (strcmp(event->name, "cycles") != 0 || !event->frequency || event->count)
			continue;
		if (event->throttled)
			pr_warn("%s: sampling was throttled, so its CPU time is too low", path);
		recast_as_timer(profile, *position);
		return 0;
	}
	return pr_err("%s has no CPU time to send: record TIMER, or cycles at a frequency", path);
}

/* As a series of one, so that programs which are gone are found among the recorder's copies. */
static int load_model(struct model *model, const struct series_member *member)
{
	struct model_options options = { .splits_wall = true, .keeps_pools = true };

	model_init(model, &options);
	if (intervals_load(&model->profile, member, 1, &options.time))
		return -1;
	if (!model->profile.system.start_time)
		return pr_err("%s does not say when it was recorded", member->path);
	model->kernel_is_optional = true;
	return model_prepare(model, &options);
}

int interval_load(struct interval *interval, const struct series_member *member,
		  const struct interval_options *options)
{
	struct model model;
	u32 event;
	struct packer packer = {
		.options = options,
		.interval = interval,
		.export = { .model = &model, .events = &event, .nr_events = 1 },
	};
	int error = load_model(&model, member) ?: find_cpu_time(&model.profile, member->path, &event);

	*interval = (struct interval){};
	if (!error)
		pack(&packer);
	if (!error && options->warns_of_files)
		model_warn(&model);
	model_free(&model);
	return error;
}

void interval_free(struct interval *interval)
{
	for (u32 i = 0; i < interval->nr_parts; i++)
		free(interval->parts[i].request.bytes);
	free(interval->parts);
}
