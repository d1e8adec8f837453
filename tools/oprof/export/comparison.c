// SPDX-License-Identifier: GPL-2.0
/* Stacks start at their outermost function: the text, too, matches those whatever their command. */
#include <string.h>

#include "export/comparison.h"
#include "export/formats.h"
#include "export/page.h"
#include "util/alloc.h"
#include "views/destination.h"

/* Gives each row of the tables, old ones first, a pair with the labels that it is matched by. */
static void label_rows(struct pairs *labelled, const struct table tables[NR_AGES])
{
	struct table apart[NR_AGES];

	for (enum age age = OLD; age < NR_AGES; age++) {
		struct model *model = tables[age].model;

		/* With a thread of its own, a row shares its pair with no other. */
		apart[age] = tables[age];
		apart[age].keys |= KEY_BIT(KEY_THREAD);
		apart[age].rows = xcalloc(tables[age].nr_rows + 1, sizeof(struct row));
		for (u32 i = 0; i < tables[age].nr_rows; i++) {
			apart[age].rows[i] = tables[age].rows[i];
			apart[age].rows[i].values[KEY_THREAD] = names_addf(&model->labels, "%u %u", age, i);
		}
		table_use_events(&apart[age], NULL, 0);
	}
	pairs_init_totals(labelled, apart);
	for (enum age age = OLD; age < NR_AGES; age++) {
		free(apart[age].rows);
		free(apart[age].columns);
	}
}

/* Adds the stacks that @table counts, with each row's @labels. Returns their nodes, to be freed. */
static u32 *add_stacks(struct stack_set *set, struct table *table, const struct pair *labels,
		       char *const *texts)
{
	const struct profile *profile = &table->model->profile;
	u32 *nodes = xcalloc(profile->nr_stacks + 1, sizeof(*nodes));

	for (u32 i = 0; i < profile->nr_stacks; i++) {
		const struct profile_stack *stack = &profile->stacks[i];
		const struct frame *frames;

		if (table_column(table, stack) == NO_COLUMN)
			continue;
		nodes[i] = stack_set_mark_cut(set, model_context(table->model, stack), 0);
		for (u32 j = model_unfold(table->model, stack, stack->depth, &frames); j--;) {
			const u32 *label = labels[table_find(table, stack, &frames[j])].labels;
			u32 frame = stack_set_label(set, frame_kind_at(table->model, frames[j].place),
						    texts[label[KEY_FUNCTION]], texts[label[KEY_IMAGE]]);

			nodes[i] = stack_set_node(set, nodes[i], frame);
		}
	}
	return nodes;
}

static void match_stacks(const struct comparison *comparison, struct stack_set *set,
			 u32 *nodes[NR_AGES])
{
	struct table tables[NR_AGES];
	struct pairs labelled;
	u32 first = 0;

	for (enum age age = OLD; age < NR_AGES; age++) {
		tables[age] = (struct table){
			.model = &comparison->models[age],
			.keys = KEY_BIT(KEY_FUNCTION) | KEY_BIT(KEY_IMAGE), .totals = true,
		};
		table_use_events(&tables[age], &comparison->events[age], 1);
		table_fill(&tables[age]);
	}
	label_rows(&labelled, tables);
	for (enum age age = OLD; age < NR_AGES; age++) {
		nodes[age] = add_stacks(set, &tables[age], &labelled.pairs[first], labelled.names.texts);
		first += tables[age].nr_rows;
		table_free(&tables[age]);
	}
	pairs_free(&labelled);
}

static const struct profile_event *event_of(const struct comparison *comparison, enum age age)
{
	return &comparison->models[age].profile.events[comparison->events[age]];
}

static void write_comparison(const struct comparison *comparison, FILE *out)
{
	char *title = xasprintf("%s => %s", comparison->paths[OLD], comparison->paths[NEW]);
	bool same_event = !strcmp(event_of(comparison, OLD)->name, event_of(comparison, NEW)->name);
	struct stack_set set;
	u32 *nodes[NR_AGES];

	stack_set_init(&set);
	match_stacks(comparison, &set, nodes);
	page_begin(title, &comparison->notes, out);
	fprintf(out, "\"absolute\": %s, \"sameEvent\": %s, \"oldScale\": %.17g,\n",
		comparison->absolute ? "true" : "false", same_event ? "true" : "false",
		comparison->old_scale);
	fputs("\"epochs\": [], \"events\": [{", out);
	page_write_event(event_of(comparison, NEW), &set, out);
	fputs("\"columns\": [", out);
	for (enum age age = OLD; age < NR_AGES; age++) {
		page_write_totals(&comparison->models[age].profile, nodes[age], out);
		fputs(age == OLD ? ",\n" : "]}]", out);
		free(nodes[age]);
	}
	page_end(out);
	stack_set_free(&set);
	free(title);
}

int export_comparison(const struct comparison *comparison, const char *output)
{
	FILE *out;

	refuse_to_overwrite(comparison->paths, NR_AGES, output);
	out = destination_open(output);
	if (!out)
		return -1;
	write_comparison(comparison, out);
	return destination_close(out, output);
}
