// SPDX-License-Identifier: GPL-2.0
/* The profile goes into the page as JSON. That has no '<', so it cannot end its element. */
#include <string.h>

#include "export/page.h"
#include "util/alloc.h"

#define INCLUDE(file) ".incbin \"export/page/" file "\"\n"

__asm__(".pushsection .rodata\n"
	"page_html:\n" INCLUDE("page.html") ".byte 0\n"
	"page_style:\n" INCLUDE("page.css") ".byte 0\n"
	"page_script:\n"
	".ascii \"'use strict';\\n\"\n"
	INCLUDE("figures.js") INCLUDE("stacks.js") INCLUDE("tree.js") INCLUDE("search.js")
	INCLUDE("change.js") INCLUDE("details.js") INCLUDE("graph.js") INCLUDE("functions.js")
	INCLUDE("strip.js") INCLUDE("main.js") ".byte 0\n"
	".popsection");

/* The HTML between two of its placeholders; NULL stands for either end. */
static void write_html(const char *after, const char *before, FILE *out)
{
	const char *start = after ? strstr(page_html, after) + strlen(after) : page_html;

	fwrite(start, 1, before ? (size_t)(strstr(start, before) - start) : strlen(start), out);
}

void page_begin(const char *title, const struct notes *notes, FILE *out)
{
	write_html(NULL, "@STYLE@", out);
	fputs(page_style, out);
	write_html("@STYLE@", "@PROFILE@", out);
	fputs("{\"title\": ", out);
	fputs_json_name(title, out);
	fputs(",\n\"notes\": ", out);
	notes_print_json(notes, false, out);
	fputs(",\n\"warnings\": ", out);
	notes_print_json(notes, true, out);
	fputs(",\n", out);
}

void page_end(FILE *out)
{
	fputc('}', out);
	write_html("@PROFILE@", "@SCRIPT@", out);
	fputs(page_script, out);
	write_html("@SCRIPT@", NULL, out);
}

static u32 add_label(struct stack_set *set, u32 parent, enum frame_kind kind, const char *name)
{
	return stack_set_node(set, parent, stack_set_label(set, kind, name, ""));
}

static u32 add_task(struct stack_set *set, const struct profile_context *context, bool is_late)
{
	u32 node = context->flags & OPROF_SAMPLE_IDLE ? add_label(set, 0, FRAME_IDLE, "[idle]") : 0;
	char name[sizeof("[tid:4294967295/4294967295]")];

	node = add_label(set, node, FRAME_TASK, context->comm);
	if (is_late)
		return node;
	if (context->flags & OPROF_SAMPLE_THREAD) {
		snprintf(name, sizeof(name), "[tid:%u/%u]", context->pid, context->tid);
		node = add_label(set, node, FRAME_TASK, name);
	}
	if (context->flags & OPROF_SAMPLE_CPU) {
		snprintf(name, sizeof(name), "[cpu:%u]", context->cpu);
		node = add_label(set, node, FRAME_TASK, name);
	}
	return node;
}

u32 *page_add_stacks(struct stack_set *set, struct model *model, u32 event)
{
	const struct profile *profile = &model->profile;
	u32 *nodes = xcalloc(profile->nr_stacks + 1, sizeof(*nodes));

	for (u32 i = 0; i < profile->nr_stacks; i++) {
		const struct profile_stack *stack = &profile->stacks[i];
		const struct profile_context *context = model_context(model, stack);
		bool is_late = model_is_late(model, profile_frames(profile, stack)[0]);

		if (stack->samples && context->event == event)
			nodes[i] = stack_set_add(set, model, stack, add_task(set, context, is_late));
	}
	return nodes;
}

static int by_name(const void *left, const void *right, void *data)
{
	const struct stack_set *set = data;
	const struct set_frame *a = &set->frames[*(const u32 *)left];
	const struct set_frame *b = &set->frames[*(const u32 *)right];
	char **texts = set->names.texts;

	return strcmp(texts[a->name], texts[b->name]) ?: strcmp(texts[a->image], texts[b->image]) ?:
	       compare(a, b);
}

/* In order of name, which spares the page from comparing strings. Returns each one's rank. */
static u32 *write_frames(const struct stack_set *set, FILE *out)
{
	u32 *order = xcalloc(set->nr_frames + 1, sizeof(*order));
	u32 *ranks = xcalloc(set->nr_frames + 1, sizeof(*ranks));

	for (u32 i = 0; i < set->nr_frames; i++)
		order[i] = i;
	qsort_r(order, set->nr_frames, sizeof(*order), by_name, (void *)set);
	for (u32 i = 0; i < set->nr_frames; i++) {
		const struct set_frame *frame = &set->frames[order[i]];

		ranks[order[i]] = i;
		fputs(i ? ",\n[" : "\n[", out);
		fputs_json_name(set->names.texts[frame->name], out);
		fputc(',', out);
		fputs_json_name(set->names.texts[frame->image], out);
		fprintf(out, ",\"%s\"]", frame_kind_names[frame->kind]);
	}
	free(order);
	return ranks;
}

void page_write_event(const struct profile_event *event, const struct stack_set *set, FILE *out)
{
	u32 *ranks;

	fputs("\"name\": ", out);
	fputs_json_name(event->name, out);
	fprintf(out, ", \"isTime\": %s, \"frames\": [", event_counts_time(event) ? "true" : "false");
	ranks = write_frames(set, out);
	fputs("],\n\"nodes\": [0", out);
	for (u32 i = 1; i < set->nr_nodes; i++)
		fprintf(out, ",%u", ranks[set->nodes[i].frame]);
	/* Back to the parent: most often 1, so it is shorter than the parent's number. */
	fputs("],\n\"steps\": [0", out);
	for (u32 i = 1; i < set->nr_nodes; i++)
		fprintf(out, ",%u", i - set->nodes[i].parent);
	fputs("],\n", out);
	free(ranks);
}

struct node_amount {
	u32 node;
	struct amount amount;
};

static int by_node(const void *left, const void *right)
{
	const struct node_amount *a = left, *b = right;

	return compare(a->node, b->node);
}

void page_write_slices(const struct slice *slices, u32 count, const u32 *nodes, FILE *out)
{
	struct node_amount *parts = xcalloc(count + 1, sizeof(*parts));
	const char *separator = "";

	for (u32 i = 0; i < count; i++)
		parts[i] = (struct node_amount){
			nodes[slices[i].stack], { slices[i].samples, slices[i].weight }
		};
	qsort(parts, count, sizeof(*parts), by_node);
	fputc('[', out);
	for (const struct node_amount *part = parts; part < parts + count;) {
		struct amount sum = {};
		u32 node = part->node;

		for (; part < parts + count && part->node == node; part++)
			amount_add(&sum, part->amount.samples, part->amount.weight);
		if (!node)
			continue;
		fprintf(out, "%s%u,%llu,%llu", separator, node, sum.samples, sum.weight);
		separator = ",";
	}
	fputc(']', out);
	free(parts);
}

void page_write_totals(const struct profile *profile, const u32 *nodes, FILE *out)
{
	struct slice *slices = whole_run_slices(profile);

	page_write_slices(slices, profile->nr_stacks, nodes, out);
	free(slices);
}
