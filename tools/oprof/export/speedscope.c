// SPDX-License-Identifier: GPL-2.0
/* speedscope's own format: a "sampled" profile for each lane, and one for each event's sum. */
#include "export/lanes.h"
#include "util/alloc.h"
#include "views/header.h"

/* Its samples follow each other without a pause, so a pause is a sample of node 0. */
struct sample {
	u32 node;
	double weight;
};

struct writer {
	const struct export *export;
	struct stack_set set;
	struct lanes lanes;
	struct sample *samples;
	u32 nr_samples;
	u32 nr_profiles;
	u32 *path;		/* room for the deepest stack */
	FILE *out;
};

static void add_sample(struct writer *writer, u32 node, double weight)
{
	*array_push(writer->samples, writer->nr_samples) = (struct sample){ node, weight };
}

static void write_stack(const struct writer *writer, u32 node)
{
	u32 depth = 0;

	for (; node; node = writer->set.nodes[node].parent)
		writer->path[depth++] = writer->set.nodes[node].frame;
	while (depth--)
		fprintf(writer->out, "%u%s", writer->path[depth], depth ? "," : "");
}

/* Takes the samples that were added, and @name. */
static void write_profile(struct writer *writer, char *name, bool is_time)
{
	FILE *out = writer->out;
	double sum = 0;

	fputs(writer->nr_profiles++ ? ",\n" : "\n", out);
	fputs("{\"type\": \"sampled\", \"name\": ", out);
	fputs_json_name(name, out);
	fprintf(out, ", \"unit\": \"%s\",\n\"samples\": [", is_time ? "nanoseconds" : "none");
	for (u32 i = 0; i < writer->nr_samples; i++) {
		fputs(i ? ",\n[" : "[", out);
		write_stack(writer, writer->samples[i].node);
		fputc(']', out);
	}
	fputs("],\n\"weights\": [", out);
	for (u32 i = 0; i < writer->nr_samples; i++) {
		fprintf(out, "%s%.15g", i ? "," : "", writer->samples[i].weight);
		sum += writer->samples[i].weight;
	}
	fprintf(out, "],\n\"startValue\": 0, \"endValue\": %.15g}", sum);
	free(name);
	free(writer->samples);
	writer->samples = NULL;
	writer->nr_samples = 0;
}

static const struct profile_event *event_of(const struct writer *writer, const struct lane *lane)
{
	return &writer->export->model->profile.events[lane->event];
}

/* An epoch that holds more than its length pushes the next back, since weights are lengths. */
static void write_lane(struct writer *writer, const struct lane *lane)
{
	const struct profile_event *event = event_of(writer, lane);
	bool has_time = writer->export->model->profile.timeline.nr_epochs;
	double now = 0;

	for (u32 i = 0; i < lane->nr_spans; i++) {
		const struct span *span = &lane->spans[i];
		double start = (double)writer->lanes.epochs[span->epoch].start;
		double length = (double)span->amount.weight * (has_time ? lane->ns_per_weight : 1);

		if (start - now >= 1)
			add_sample(writer, 0, start - now);
		add_sample(writer, span->node, length);
		now = max(now, start) + length;
	}
	write_profile(writer, lane->has_thread ?
		      xasprintf("%s %u/%u: %s", lane->comm, lane->pid, lane->tid, event->name) :
		      xasprintf("%s: %s", lane->comm, event->name),
		      has_time || event_counts_time(event));
}

/* speedscope shows one profile at a time, and cannot add them up. */
static void write_sum(struct writer *writer, const struct lane *first, const struct lane *end)
{
	const struct profile_event *event = event_of(writer, first);
	u64 *weights = xcalloc(writer->set.nr_nodes, sizeof(*weights));

	for (const struct lane *lane = first; lane < end; lane++)
		for (u32 i = 0; i < lane->nr_spans; i++)
			weights[lane->spans[i].node] += lane->spans[i].amount.weight;
	for (u32 node = 1; node < writer->set.nr_nodes; node++)
		if (weights[node])
			add_sample(writer, node, (double)weights[node]);
	free(weights);
	write_profile(writer, xasprintf("All threads, not in order of time: %s", event->name),
		      event_counts_time(event));
}

static void write_frames(const struct stack_set *set, FILE *out)
{
	for (u32 i = 0; i < set->nr_frames; i++) {
		fputs(i ? ",\n{\"name\": " : "\n{\"name\": ", out);
		fputs_json_name(set->names.texts[set->frames[i].name], out);
		fputs(", \"file\": ", out);
		fputs_json_name(set->names.texts[set->frames[i].image], out);
		fputc('}', out);
	}
}

void write_speedscope(const struct export *export, FILE *out)
{
	struct writer writer = { .export = export, .out = out };
	const struct lane *lanes;

	stack_set_init(&writer.set);
	writer.lanes.shared = &writer.set;
	lanes_fill(&writer.lanes, export);
	lanes = writer.lanes.lanes;
	writer.path = xcalloc(writer.set.nr_nodes, sizeof(*writer.path));

	fputs("{\"$schema\": \"https://www.speedscope.app/file-format-schema.json\",\n"
	      "\"exporter\": \"oprof@" OPROF_VERSION "\", \"name\": ", out);
	fputs_json_name(export_title(export), out);
	fputs(",\n\"shared\": {\"frames\": [", out);
	write_frames(&writer.set, out);
	fputs("]},\n\"profiles\": [", out);
	for (u32 first = 0, end = 0; first < writer.lanes.count; first = end) {
		while (end < writer.lanes.count && lanes[end].event == lanes[first].event)
			end++;
		if (end - first > 1)
			write_sum(&writer, &lanes[first], &lanes[end]);
		for (u32 i = first; i < end; i++)
			write_lane(&writer, &lanes[i]);
	}
	fputs("]}\n", out);

	free(writer.path);
	lanes_free(&writer.lanes);
	stack_set_free(&writer.set);
}
