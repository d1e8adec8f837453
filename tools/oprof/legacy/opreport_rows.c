// SPDX-License-Identifier: GPL-2.0
/* opreport's columns, and the names of its rows. */
#include <string.h>

#include "legacy/heading.h"
#include "legacy/names.h"
#include "legacy/opreport.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/escape.h"

enum axis { BY_EVENT, BY_CPU, BY_TID, BY_TGID };

static enum axis choose_axis(const struct opreport *report, u32 nr_events)
{
	const bool *merges = report->merges;

	if (nr_events > 1 || merges[MERGE_ALL])
		return BY_EVENT;
	if (!merges[MERGE_CPU] && model_has_flag(&report->model, OPROF_SAMPLE_CPU))
		return BY_CPU;
	if (merges[MERGE_TGID] || !model_has_flag(&report->model, OPROF_SAMPLE_THREAD))
		return BY_EVENT;
	return merges[MERGE_TID] ? BY_TGID : BY_TID;
}

u32 opreport_leading_event(const struct opreport *report, u32 event)
{
	const struct profile *profile = &report->model.profile;
	u32 first = 0;

	if (!report->merges[MERGE_UNIT_MASK] && !report->merges[MERGE_ALL])
		return event;
	while (strcmp(legacy_describe_event(profile, first).name,
		      legacy_describe_event(profile, event).name) != 0)
		first++;
	return first;
}

static u32 axis_value(const struct opreport *report, enum axis axis, u32 position)
{
	const struct profile_context *context = &report->model.profile.contexts[position];

	if (axis == BY_EVENT)
		return opreport_leading_event(report, context->event);
	if (axis == BY_CPU)
		return context->cpu;
	return axis == BY_TID ? context->tid : context->pid;
}

static char *column_title(const struct opreport *report, enum axis axis, u32 value)
{
	static const char *const names[] = { [BY_CPU] = "cpu", "tid", "tgid" };
	struct legacy_event event;
	char *name, *title;

	if (axis != BY_EVENT)
		return xasprintf("%s:%u", names[axis], value);
	event = legacy_describe_event(&report->model.profile, value);
	name = escape(event.name, "");
	title = xasprintf("%s:%llu", name, event.is_timer ? 0 : event.count);
	free(name);
	return title;
}

/* The table of functions has no titles over its columns, so these lines name them. */
static char *make_legend(enum axis axis, const u32 *values, u32 count)
{
	static const char *const words[] = {
		[BY_CPU] = "Samples on CPU",
		[BY_TID] = "Processes with a thread ID of",
		[BY_TGID] = "Processes with a thread group ID of",
	};
	size_t size;
	char *legend;
	FILE *out = open_memstream(&legend, &size);

	if (!out)
		die("out of memory");
	for (u32 i = 0; axis != BY_EVENT && i < count; i++)
		fprintf(out, "%s %u\n", words[axis], values[i]);
	fclose(out);
	return legend;
}

static int ascending(const void *a, const void *b)
{
	return compare(*(const u32 *)a, *(const u32 *)b);
}

void opreport_choose_columns(struct opreport *report, u32 nr_events)
{
	const struct profile *profile = &report->model.profile;
	u32 *values = xcalloc(profile->nr_contexts, sizeof(*values)), nr_values = 0;
	bool *used = xcalloc(profile->nr_contexts, sizeof(*used));
	enum axis axis = choose_axis(report, nr_events);

	for (u32 i = 0; i < profile->nr_stacks; i++)
		used[profile->stacks[i].context] |= !!profile->stacks[i].samples;
	for (u32 i = 0; i < profile->nr_contexts; i++)
		if (used[i])
			values[nr_values++] = axis_value(report, axis, i);
	qsort(values, nr_values, sizeof(*values), ascending);

	for (u32 i = 0; i < nr_values; i++) {
		if (report->nr_columns && values[i] == values[report->nr_columns - 1])
			continue;
		values[report->nr_columns] = values[i];
		*array_push(report->column_titles, report->nr_columns) =
			column_title(report, axis, values[i]);
	}
	report->column_legend = make_legend(axis, values, report->nr_columns);

	report->context_columns = xcalloc(profile->nr_contexts, sizeof(*report->context_columns));
	for (u32 i = 0; i < profile->nr_contexts; i++) {
		u32 value = axis_value(report, axis, i);
		const u32 *found = bsearch(&value, values, report->nr_columns, sizeof(value),
					   ascending);

		report->context_columns[i] = found ? (u32)(found - values) : NO_COLUMN;
	}
	free(values);
	free(used);
}

void opreport_fill(struct opreport *report, struct table *table, u32 keys, bool totals)
{
	size_t size = report->model.profile.nr_contexts * sizeof(*table->columns);

	*table = (struct table){
		.model = &report->model,
		.keys = keys | KEY_BIT(KEY_COMM) | KEY_BIT(KEY_IMAGE),
		.totals = totals,
		.nr_columns = report->nr_columns,
		.columns = memcpy(xmalloc(size), report->context_columns, size),
	};
	table_fill(table);
}

char *opreport_image(const struct opreport *report, u32 image)
{
	char *path = legacy_image_path(&report->model.profile, image), *name;

	if (report->model.profile.images[image].kind == OPROF_IMAGE_ANON)
		return path;
	name = escape(report->long_filenames ? path : basename(path), " \\");
	free(path);
	return name;
}

char *opreport_application(const struct opreport *report, const struct row *row)
{
	const char *command = report->model.labels.texts[row->values[KEY_COMM]];
	u32 image = row->values[KEY_IMAGE];

	if (*command)
		image = legacy_application(&report->model.profile, command);
	return image == NO_APPLICATION ? escape(command, " \\") : opreport_image(report, image);
}

bool opreport_shows(const struct opreport *report, const struct amount *amounts,
		    const struct amount *sums)
{
	for (u32 i = 0; i < report->nr_columns; i++)
		if (amounts[i].samples &&
		    percent(amounts[i].samples, sums[i].samples) >= report->options.threshold)
			return true;
	return false;
}
