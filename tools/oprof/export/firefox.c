// SPDX-License-Identifier: GPL-2.0
/*
 * The Firefox Profiler's "processed" format, which has weights where its "Gecko" format has
 * none. The profiler upgrades old versions as it loads them. A table is an array for each column.
 */
#include "export/lanes.h"
#include "util/alloc.h"
#include "views/header.h"

#define PROCESSED_VERSION	47
#define GECKO_VERSION		27
#define RESOURCE_UNKNOWN	0
#define NS_PER_MS		1e6
#define NS_PER_US		1e3

/* Declares @i, and writes a member with an element in @format for each value below @count. */
#define write_column(out, name, count, i, format, ...) do {			\
	fputs("\"" name "\": [", out);						\
	for (u32 i = 0; (i) < (count); (i)++)					\
		fprintf(out, "%s" format, (i) ? "," : "", ##__VA_ARGS__);	\
	fputs("],\n", out);							\
} while (0)

/* A frame's category is its kind. The profiler knows these colours by name. */
static const char *const colours[NR_FRAME_KINDS] = {
	[FRAME_TASK] = "grey", [FRAME_USER] = "orange", [FRAME_KERNEL] = "blue",
	[FRAME_IDLE] = "transparent", [FRAME_LATE] = "brown", [FRAME_BLOCKED] = "green",
	[FRAME_RUNNABLE] = "red",
};

/* It lasts until the next. One of node 0 has no stack and no weight, and starts a pause. */
struct sample {
	u32 node;
	double time;
	double weight;
};

struct samples {
	struct sample *all;
	u32 count;
};

static void add_sample(struct samples *samples, u32 node, double time, double weight)
{
	*array_push(samples->all, samples->count) = (struct sample){ node, time, weight };
}

/* Weights are apart from times here, so an epoch that holds too much is squeezed to fit. */
static struct samples place_samples(const struct lanes *lanes, const struct lane *lane, double unit)
{
	struct samples samples = {};
	double now = 0;

	for (u32 i = 0; i < lane->nr_spans;) {
		const struct epoch *epoch = &lanes->epochs[lane->spans[i].epoch];
		u64 weight;
		u32 end = lane_epoch_end(lane, i, &weight);
		double scale = min(lane->ns_per_weight,
				   (double)(epoch->end - epoch->start) / (double)(weight ?: 1));

		if (i && (double)epoch->start - now >= 1)
			add_sample(&samples, 0, now, 0);
		now = max_t(double, now, epoch->start);
		for (; i < end; i++) {
			double amount = (double)lane->spans[i].amount.weight;

			add_sample(&samples, lane->spans[i].node, now, amount / unit);
			now += amount * scale;
		}
	}
	add_sample(&samples, 0, now, 0);
	return samples;
}

/* The tables have no row for the root, so each node's is one less. */
static void write_row_of(u32 node, bool is_first, FILE *out)
{
	fputs(is_first ? "" : ",", out);
	if (node)
		fprintf(out, "%u", node - 1);
	else
		fputs("null", out);
}

/* The height of the graph before a sample. */
static double busy_time(const struct sample *all, u32 i)
{
	return i && all[i - 1].node ? all[i].time - all[i - 1].time : 0;
}

/* The profiler has no unit for events, so those are counted in samples of their mean period. */
static void write_samples(const struct lanes *lanes, const struct lane *lane,
			  const struct profile_event *event, FILE *out)
{
	double period = event->samples && event->weight ?
			(double)event->weight / (double)event->samples : 1;
	bool is_time = event_counts_time(event);
	struct samples samples = place_samples(lanes, lane, is_time ? NS_PER_MS : period);
	const struct sample *all = samples.all;

	fputs("\"samples\": {\"stack\": [", out);
	for (u32 i = 0; i < samples.count; i++)
		write_row_of(all[i].node, !i, out);
	fputs("],\n", out);
	write_column(out, "time", samples.count, i, "%.6f", all[i].time / NS_PER_MS);
	write_column(out, "weight", samples.count, i, "%.12g", all[i].weight);
	write_column(out, "threadCPUDelta", samples.count, i, "%.0f", busy_time(all, i) / NS_PER_US);
	fprintf(out, "\"weightType\": \"%s\", \"length\": %u},\n", is_time ? "tracing-ms" : "samples",
		samples.count);
	free(samples.all);
}

static void write_stacks(const struct stack_set *set, FILE *out)
{
	const struct set_node *nodes = set->nodes + 1;
	u32 count = set->nr_nodes - 1;

	fputs("\"stackTable\": {\"prefix\": [", out);
	for (u32 i = 0; i < count; i++)
		write_row_of(nodes[i].parent, !i, out);
	fputs("],\n", out);
	write_column(out, "frame", count, i, "%u", nodes[i].frame);
	write_column(out, "category", count, i, "%u", set->frames[nodes[i].frame].kind);
	write_column(out, "subcategory", count, i, "0");
	fprintf(out, "\"length\": %u},\n", count);
}

static void write_frames(const struct stack_set *set, FILE *out)
{
	u32 count = set->nr_frames;

	fputs("\"frameTable\": {", out);
	write_column(out, "func", count, i, "%u", i);
	write_column(out, "category", count, i, "%u", set->frames[i].kind);
	write_column(out, "subcategory", count, i, "0");
	write_column(out, "address", count, i, "-1");
	write_column(out, "inlineDepth", count, i, "0");
	write_column(out, "innerWindowID", count, i, "0");
	write_column(out, "nativeSymbol", count, i, "null");
	write_column(out, "implementation", count, i, "null");
	write_column(out, "line", count, i, "null");
	write_column(out, "column", count, i, "null");
	fprintf(out, "\"length\": %u},\n", count);
}

/* Each image is a resource. */
static void write_functions(const struct stack_set *set, FILE *out)
{
	u32 *rows = xcalloc(set->names.count + 1, sizeof(*rows));	/* by name, plus one */
	u32 *images = xcalloc(set->names.count + 1, sizeof(*images));
	u32 count = set->nr_frames, nr_images = 0;

	for (const struct set_frame *frame = set->frames; frame < set->frames + count; frame++) {
		if (!frame->is_function || rows[frame->image])
			continue;
		images[nr_images] = frame->image;
		rows[frame->image] = ++nr_images;
	}
	fputs("\"funcTable\": {", out);
	write_column(out, "name", count, i, "%u", set->frames[i].name);
	write_column(out, "resource", count, i, "%d", (int)rows[set->frames[i].image] - 1);
	write_column(out, "isJS", count, i, "false");
	write_column(out, "relevantForJS", count, i, "false");
	write_column(out, "fileName", count, i, "null");
	write_column(out, "lineNumber", count, i, "null");
	write_column(out, "columnNumber", count, i, "null");
	fprintf(out, "\"length\": %u},\n\"resourceTable\": {", count);
	write_column(out, "name", nr_images, i, "%u", images[i]);
	write_column(out, "type", nr_images, i, "%u", RESOURCE_UNKNOWN);
	write_column(out, "lib", nr_images, i, "null");
	write_column(out, "host", nr_images, i, "null");
	fprintf(out, "\"length\": %u},\n", nr_images);
	free(images);
	free(rows);
}

/* Tracks are grouped by pid, under one main thread at most. */
static const struct lane *main_lane(const struct lanes *lanes, const struct lane *lane)
{
	if (!lane->has_thread)
		return lane;
	for (const struct lane *other = lanes->lanes; other < lanes->lanes + lanes->count; other++)
		if (other->has_thread && other->tid == lane->pid)
			return other;
	return NULL;
}

static void write_identity(const struct export *export, const struct lanes *lanes,
			   const struct lane *lane, u32 position, FILE *out)
{
	const char *event = export->model->profile.events[lane->event].name;
	char *name = export->nr_events > 1 ? xasprintf("%s: %s", lane->comm, event) :
					     xstrdup(lane->comm);
	const struct lane *leader = main_lane(lanes, lane);

	fputs("\"name\": ", out);
	fputs_json_name(name, out);
	fputs(", \"processName\": ", out);
	fputs_json_name((leader ?: lane)->comm, out);
	if (lane->has_thread)
		fprintf(out, ", \"pid\": \"%u\", \"tid\": %u", lane->pid, lane->tid);
	else
		fprintf(out, ", \"pid\": \"unknown %u\", \"tid\": \"unknown %u\"", position, position);
	fprintf(out, ", \"isMainThread\": %s,\n", leader == lane ? "true" : "false");
	free(name);
}

static void write_thread(const struct export *export, const struct lanes *lanes,
			 const struct lane *lane, u32 position, FILE *out)
{
	fputs(position ? ",\n{" : "\n{", out);
	write_identity(export, lanes, lane, position, out);
	write_samples(lanes, lane, &export->model->profile.events[lane->event], out);
	write_stacks(lane->set, out);
	write_frames(lane->set, out);
	write_functions(lane->set, out);
	fputs("\"processType\": \"default\", \"processStartupTime\": 0, \"processShutdownTime\": null,\n"
	      "\"registerTime\": 0, \"unregisterTime\": null, \"pausedRanges\": [],\n"
	      "\"markers\": {\"data\": [], \"name\": [], \"startTime\": [], \"endTime\": [],\n"
	      "\"phase\": [], \"category\": [], \"length\": 0},\n"
	      "\"nativeSymbols\": {\"libIndex\": [], \"address\": [], \"name\": [],\n"
	      "\"functionSize\": [], \"length\": 0},\n\"stringArray\": [", out);
	for (u32 i = 0; i < lane->set->names.count; i++) {
		fputs(i ? ",\n" : "\n", out);
		fputs_json_name(lane->set->names.texts[i], out);
	}
	fputs("]}", out);
}

static void write_meta(const struct export *export, const struct lanes *lanes, FILE *out)
{
	const struct model *model = export->model;
	u64 end = 0;

	for (u32 i = 0; i < lanes->nr_epochs; i++)
		end = max(end, lanes->epochs[i].end);
	fprintf(out, "\"meta\": {\"version\": %u, \"preprocessedProfileVersion\": %u, \"product\": ",
		GECKO_VERSION, PROCESSED_VERSION);
	fputs_json_name(export_title(export), out);
	fprintf(out, ",\n\"startTime\": %.3f, \"profilingStartTime\": 0, \"profilingEndTime\": %.6f,\n",
		(double)(model->time.origin ?: model->profile.system.start_time) / NS_PER_MS,
		(double)end / NS_PER_MS);
	write_column(out, "categories", NR_FRAME_KINDS, i,
		     "{\"name\": \"%s\", \"color\": \"%s\", \"subcategories\": [\"Other\"]}",
		     frame_kind_names[i], colours[i]);
	fputs("\"sampleUnits\": {\"time\": \"ms\", \"eventDelay\": \"ms\", \"threadCPUDelta\": \"\\u00b5s\"},\n"
	      "\"initialSelectedThreads\": [0], \"keepProfileThreadOrder\": true,\n"
	      "\"interval\": 1, \"processType\": 0, \"stackwalk\": 1, \"markerSchema\": [],\n"
	      "\"importedFrom\": \"oprof\", \"symbolicated\": true, \"symbolicationNotSupported\": true,\n"
	      "\"usesOnlyOneStackType\": true, \"sourceCodeIsNotOnSearchfox\": true},\n", out);
}

void write_firefox(const struct export *export, FILE *out)
{
	struct lanes lanes = {}, sums = { .merges_threads = true };
	bool has_sums = false;

	lanes_fill(&lanes, export);
	/* The profiler drops the weights when it merges tracks, so it gets them merged too. */
	for (u32 i = 1; i < lanes.count; i++)
		has_sums |= lanes.lanes[i].event == lanes.lanes[i - 1].event;
	if (has_sums)
		lanes_fill(&sums, export);
	fputc('{', out);
	write_meta(export, &lanes, out);
	fputs("\"libs\": [], \"threads\": [", out);
	for (u32 i = 0; i < sums.count; i++)
		write_thread(export, &sums, &sums.lanes[i], i, out);
	for (u32 i = 0; i < lanes.count; i++)
		write_thread(export, &lanes, &lanes.lanes[i], sums.count + i, out);
	fputs("]}\n", out);
	lanes_free(&sums);
	lanes_free(&lanes);
}
