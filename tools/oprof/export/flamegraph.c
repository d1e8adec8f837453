// SPDX-License-Identifier: GPL-2.0
/* flamegraph.html, with the profile in it as JSON. That has no '<', so it cannot end its element. */
#include <stdlib.h>
#include <string.h>

#include "export/formats.h"
#include "export/tree.h"
#include "model/mend.h"
#include "util/escape.h"
#include "views/header.h"

#define PLACEHOLDER "@PROFILE@"

__asm__(".pushsection .rodata\n"
	"flamegraph_page:\n"
	".incbin \"export/flamegraph.html\"\n"
	".byte 0\n"
	".popsection");

static void write_name(const char *name, FILE *out)
{
	char *shown = escape(name, "");

	fputs_json(shown, out);
	free(shown);
}

static void write_event(const struct export *export, u32 event, FILE *out)
{
	struct tree tree;
	u32 position = 0;

	tree_init(&tree, export->model, event);
	fputs("{\"name\": ", out);
	write_name(export->model->profile.events[event].name, out);
	fputs(", \"names\": [", out);
	for (u32 i = 0; i < tree.names.count; i++) {
		fputs(i ? ",\n" : "\n", out);
		write_name(tree.names.texts[i], out);
	}

	fputs("], \"nodes\": [", out);
	do {
		const struct node *node = &tree.nodes[position];

		fprintf(out, "%s\n[%u,%u,%u,%u,%llu,%llu]", position ? "," : "", node->depth,
			node->kind, node->name, node->image, node->total.samples, node->total.weight);
		position = tree_next(&tree, position);
	} while (position);
	fputs("]}", out);
	tree_free(&tree);
}

void write_flamegraph(const struct export *export, FILE *out)
{
	const struct profile *profile = &export->model->profile;
	const char *gap = strstr(flamegraph_page, PLACEHOLDER);
	struct notes notes = {};

	note_system(&notes, profile);
	for (u32 i = 0; i < export->nr_events; i++)
		note_event(&notes, profile, export->events[i]);
	note_losses(&notes, export->model);
	if (!model_has_stacks(export->model))
		notes_add(&notes, true, "The recording has no call stacks: %s",
			  mend_text(profile, MEND_STACKS));

	fwrite(flamegraph_page, 1, gap - flamegraph_page, out);
	fputs("{\"title\": ", out);
	write_name(profile->system.command ?: profile->system.hostname ?: "Profile", out);
	fputs(",\n\"notes\": ", out);
	notes_print_json(&notes, false, out);
	fputs(",\n\"warnings\": ", out);
	notes_print_json(&notes, true, out);
	fputs(",\n\"events\": [", out);
	for (u32 i = 0; i < export->nr_events; i++) {
		fputs(i ? ",\n" : "\n", out);
		write_event(export, export->events[i], out);
	}
	fputs("]}", out);
	fputs(gap + strlen(PLACEHOLDER), out);
	notes_free(&notes);
}
