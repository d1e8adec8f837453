// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "model/cgroup.h"
#include "model/mend.h"
#include "model/table.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/options.h"

const char *const key_names[] = {
	[KEY_CONTAINER] = "container", [KEY_UNIT] = "unit", [KEY_CGROUP] = "cgroup",
	[KEY_COMM] = "command", [KEY_THREAD] = "thread", [KEY_CPU] = "cpu",
	[KEY_IMAGE] = "image", [KEY_LINE] = "line", [KEY_FUNCTION] = "function",
	[NR_LABELS] = NULL,
};

/* NR_LABELS if @name is neither our word for a key nor perf's. */
static enum key key_named(const char *name)
{
	static const struct {
		const char *name;
		enum key key;
	} perf_keys[] = {
		{ "comm", KEY_COMM }, { "pid", KEY_THREAD }, { "tid", KEY_THREAD },
		{ "dso", KEY_IMAGE }, { "srcline", KEY_LINE }, { "sym", KEY_FUNCTION },
		{ "symbol", KEY_FUNCTION },
	};
	enum key key = 0;

	for (size_t i = 0; i < ARRAY_SIZE(perf_keys); i++)
		if (!strcmp(name, perf_keys[i].name))
			return perf_keys[i].key;
	while (key < NR_LABELS && strcmp(name, key_names[key]) != 0)
		key++;
	return key;
}

bool is_key_list(const char *list)
{
	return strchr(list, ',') || key_named(list) != NR_LABELS;
}

u32 keys_parse(const char *option, const char *list)
{
	char *copy = xstrdup(list), *rest = copy;
	u32 keys = 0;

	while (rest) {
		const char *name = strsep(&rest, ",");
		enum key key = key_named(name);

		/* perf's name for the order that rows have anyway. */
		if (strcmp(name, "overhead") != 0)
			keys |= KEY_BIT(key < NR_LABELS ? key : option_choice(option, name, key_names));
	}
	free(copy);

	if (keys & KEY_BIT(KEY_LINE))
		keys |= KEY_BIT(KEY_FUNCTION);
	if (keys & KEY_BIT(KEY_FUNCTION))
		keys |= KEY_BIT(KEY_IMAGE);
	if (keys & KEY_BIT(KEY_THREAD))
		keys |= KEY_BIT(KEY_COMM);
	return keys;
}

static bool has_cgroups(const struct profile *profile)
{
	for (u32 i = 0; i < profile->nr_contexts; i++)
		if (profile->contexts[i].cgroup)
			return true;
	return false;
}

int keys_check(const struct model *model, u32 keys)
{
	if (!model->profile.nr_contexts)
		return 0;
	if (keys & KEY_BIT(KEY_THREAD) && !model_has_threads(model))
		return pr_err("the recording does not keep threads apart: %s",
			      mend_text(&model->profile, MEND_THREADS));
	if (keys & KEY_BIT(KEY_CPU) && !model_has_flag(model, OPROF_SAMPLE_CPU))
		return pr_err("the recording does not keep CPUs apart: %s",
			      mend_text(&model->profile, MEND_CPUS));
	if (keys & CGROUP_KEYS && !has_cgroups(&model->profile))
		return pr_err("the recording does not keep cgroups apart: %s",
			      mend_text(&model->profile, MEND_CGROUPS));
	return 0;
}

static u32 line_label(struct table *table, const struct frame *frame)
{
	u32 *known = &table->place_lines[frame->place];
	struct names *labels = &table->model->labels;
	struct source_frame source;
	u32 label;

	if (!frame->level && *known)
		return *known - 1;
	source = frame_source(table->model, frame);
	label = source.file ? names_addf(labels, "%s:%u", basename(source.file), source.line) :
			      names_add(labels, "?");
	if (!frame->level)
		*known = label + 1;
	return label;
}

char *cgroup_label(const struct profile *profile, const struct profile_context *context,
		   enum key key)
{
	const char *path = context_cgroup(profile, context) ?: "?";

	if (key == KEY_CGROUP)
		return xstrdup(path);
	return key == KEY_UNIT ? cgroup_unit(path) : cgroup_container(path);
}

static u32 cgroup_value(struct model *model, const struct profile_context *context, enum key key)
{
	char *text = cgroup_label(&model->profile, context, key);
	u32 label = names_add(&model->labels, text);

	free(text);
	return label;
}

static u32 key_value(struct table *table, enum key key, const struct profile_context *context,
		     const struct frame *frame)
{
	struct names *labels = &table->model->labels;

	if ((key == KEY_THREAD || key == KEY_CPU || key == KEY_LINE || KEY_BIT(key) & CGROUP_KEYS) &&
	    model_is_late(table->model, frame->place))
		return names_add(labels, PROFILE_LATE);

	switch (key) {
	case KEY_CONTAINER:
	case KEY_UNIT:
	case KEY_CGROUP:
		return cgroup_value(table->model, context, key);
	case KEY_COMM:
		return names_add(labels, context->comm);
	case KEY_THREAD:
		if (!context_has_thread(context))
			return names_add(labels, "?");
		return names_addf(labels, "%u/%u", context->pid, context->tid);
	case KEY_CPU:
		if (!(context->flags & OPROF_SAMPLE_CPU))
			return names_add(labels, "?");
		return names_addf(labels, "%u", context->cpu);
	case KEY_IMAGE:
		return table->model->profile.places[frame->place].image;
	case KEY_LINE:
		return line_label(table, frame);
	case KEY_FUNCTION:
		return frame->function;
	default:
		return frame->place;
	}
}

const char *row_label(const struct table *table, const struct row *row, enum key key)
{
	const struct model *model = table->model;

	if (key == KEY_IMAGE)
		return image_short_name(&model->profile.images[row->values[key]]);
	if (key == KEY_FUNCTION)
		return model_function(model, row->values[key])->name;
	return model->labels.texts[row->values[key]];
}

int row_compare_labels(const struct table *table, const struct row *a, const struct row *b)
{
	for (int key = NR_LABELS - 1; key >= 0; key--) {
		int order;

		if (!(table->keys & KEY_BIT(key)))
			continue;
		order = (key == KEY_FUNCTION ? strcmp : strverscmp)(row_label(table, a, key),
								    row_label(table, b, key));
		if (order)
			return order;
	}
	return compare(a, b);
}

int amounts_compare(const struct amount *a, const struct amount *b, u32 nr_columns)
{
	for (u32 i = 0; i < nr_columns; i++)
		if (a[i].weight != b[i].weight)
			return compare(b[i].weight, a[i].weight);
	return 0;
}

static u32 find_row(struct table *table, const struct profile_stack *stack,
		    const struct frame *frame)
{
	struct row row = {};
	u32 hash = 0;

	for (enum key key = 0; key < NR_KEYS; key++) {
		if (!(table->keys & KEY_BIT(key)))
			continue;
		row.values[key] = key_value(table, key, model_context(table->model, stack), frame);
		hash = hash_mix(hash, row.values[key]);
	}
	hash_for_each_match(&table->index, hash, i)
		if (!memcmp(table->rows[i].values, row.values, sizeof(row.values)))
			return i;

	row.self = xcalloc(table->nr_columns, 2 * sizeof(*row.self));
	row.total = row.self + table->nr_columns;
	hash_add(&table->index, hash, table->nr_rows);
	*array_push(table->rows, table->nr_rows) = row;
	return table->nr_rows - 1;
}

u32 table_find(struct table *table, const struct profile_stack *stack, const struct frame *frame)
{
	u32 *known;

	if (!table->function_rows || frame->function & FUNCTION_INLINED)
		return find_row(table, stack, frame);
	known = &table->function_rows[frame->function];
	if (!*known)
		*known = find_row(table, stack, frame) + 1;
	return *known - 1;
}

static void add_stack(struct table *table, u32 position)
{
	const struct profile_stack *stack = &table->model->profile.stacks[position];
	u32 column = table_column(table, stack), depth;
	const struct frame *frames;

	if (column == NO_COLUMN)
		return;
	amount_add(&table->sums[column], stack->samples, stack->weight);

	depth = model_unfold(table->model, stack, table->totals ? stack->depth : 1, &frames);
	for (u32 i = 0; i < depth; i++) {
		u32 found = table_find(table, stack, &frames[i]);
		struct row *row = &table->rows[found];

		if (!i)
			amount_add(&row->self[column], stack->samples, stack->weight);
		if (!table->totals)
			break;
		if (row->last_stack != position + 1)
			amount_add(&row->total[column], stack->samples, stack->weight);
		row->last_stack = position + 1;
	}
}

void table_use_events(struct table *table, const u32 *events, u32 nr_events)
{
	const struct profile *profile = &table->model->profile;

	table->nr_columns = nr_events;
	table->columns = xcalloc(profile->nr_contexts + 1, sizeof(*table->columns));
	for (u32 i = 0; i < profile->nr_contexts; i++) {
		table->columns[i] = NO_COLUMN;
		for (u32 column = 0; column < nr_events; column++)
			if (events[column] == profile->contexts[i].event)
				table->columns[i] = column;
	}
}

void table_fill(struct table *table)
{
	const struct profile *profile = &table->model->profile;

	table->sums = xcalloc(table->nr_columns + 1, sizeof(*table->sums));
	if (table->keys & KEY_BIT(KEY_LINE))
		table->place_lines = xcalloc(profile->nr_places + 1, sizeof(*table->place_lines));
	if (!(table->keys & ~(KEY_BIT(KEY_IMAGE) | KEY_BIT(KEY_FUNCTION))))
		table->function_rows = xcalloc(model_nr_functions(table->model) + 1, sizeof(u32));
	for (u32 i = 0; i < profile->nr_stacks; i++)
		add_stack(table, i);
}

void table_free(struct table *table)
{
	for (u32 i = 0; i < table->nr_rows; i++)
		free(table->rows[i].self);
	free(table->rows);
	free(table->sums);
	free(table->columns);
	free(table->place_lines);
	free(table->function_rows);
	hash_free(&table->index);
	*table = (struct table){};
}
