// SPDX-License-Identifier: GPL-2.0
/* The page for one profile. */
#include <stdlib.h>

#include "export/formats.h"
#include "export/page.h"
#include "model/mend.h"

static void write_event(struct model *model, u32 event, FILE *out)
{
	const struct profile *profile = &model->profile;
	struct stack_set set;
	u32 *nodes;

	stack_set_init(&set);
	nodes = page_add_stacks(&set, model, event);
	fputc('{', out);
	page_write_event(&profile->events[event], &set, out);
	fputs("\"columns\": [", out);
	page_write_totals(profile, nodes, out);
	fputs("],\n\"epochs\": [", out);
	for (u32 i = 0; i < profile->timeline.nr_epochs; i++) {
		const struct epoch *epoch = &profile->timeline.epochs[i];

		fputs(i ? ",\n" : "\n", out);
		page_write_slices(epoch->slices, epoch->nr_slices, nodes, out);
	}
	fputs("]}", out);
	free(nodes);
	stack_set_free(&set);
}

void write_flamegraph(const struct export *export, FILE *out)
{
	struct model *model = export->model;
	const struct profile *profile = &model->profile;
	struct notes notes = {};

	note_system(&notes, profile);
	note_cpu_time(&notes, model);
	for (u32 i = 0; i < export->nr_events; i++)
		note_event(&notes, profile, export->events[i]);
	note_losses(&notes, model);
	if (!model_has_stacks(model))
		notes_add(&notes, true, "The recording has no call stacks: %s",
			  mend_text(profile, MEND_STACKS));

	page_begin(export_title(export), &notes, out);
	fputs("\"epochs\": [", out);
	for (u32 i = 0; i < profile->timeline.nr_epochs; i++)
		fprintf(out, "%s[%llu,%llu]", i ? "," : "",
			profile->timeline.epochs[i].start - model->time.origin,
			profile->timeline.epochs[i].end - model->time.origin);
	fputs("],\n\"events\": [", out);
	for (u32 i = 0; i < export->nr_events; i++) {
		fputs(i ? ",\n" : "\n", out);
		write_event(model, export->events[i], out);
	}
	fputc(']', out);
	page_end(out);
	notes_free(&notes);
}
