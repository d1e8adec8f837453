// SPDX-License-Identifier: GPL-2.0
/* opreport --xml: the document's outline, its classes, and its processes and threads. */
#include "legacy/heading.h"
#include "legacy/names.h"
#include "legacy/opreport_xml.h"
#include "util/alloc.h"
#include "util/error.h"

#define SCHEMA_VERSION "3.1"

/* What a context is filed under: a class is an event and a CPU, a task a process and a thread. */
struct pair {
	u32 major, minor;
};

/* In order, and each once. */
struct pairs {
	struct pair *values;
	u32 count;
	u32 *positions;		/* by context; NO_COLUMN if it has no samples */
};

struct outline {
	struct document document;
	struct pairs classes, tasks;
	u64 *samples;		/* by context */
	bool by_cpu, by_event;
};

static int compare_pairs(const void *left, const void *right)
{
	const struct pair *a = left, *b = right;

	return compare(a->major, b->major) ?: compare(a->minor, b->minor);
}

static struct pair class_of(const struct outline *outline, const struct profile_context *context)
{
	return (struct pair){ opreport_leading_event(outline->document.report, context->event),
			      outline->by_cpu ? context->cpu : 0 };
}

static struct pair task_of(const struct outline *outline, const struct profile_context *context)
{
	return (struct pair){ context->pid,
			      outline->document.report->merges[MERGE_TID] ? context->pid : context->tid };
}

static struct pairs file_contexts(const struct outline *outline,
				  struct pair (*key)(const struct outline *outline,
						     const struct profile_context *context))
{
	const struct profile *profile = &outline->document.report->model.profile;
	struct pairs pairs = {
		.values = xcalloc(profile->nr_contexts, sizeof(*pairs.values)),
		.positions = xcalloc(profile->nr_contexts, sizeof(*pairs.positions)),
	};
	u32 nr_used = 0;

	for (u32 i = 0; i < profile->nr_contexts; i++)
		if (outline->samples[i])
			pairs.values[nr_used++] = key(outline, &profile->contexts[i]);
	qsort(pairs.values, nr_used, sizeof(*pairs.values), compare_pairs);
	for (u32 i = 0; i < nr_used; i++)
		if (!i || compare_pairs(&pairs.values[i], &pairs.values[pairs.count - 1]))
			pairs.values[pairs.count++] = pairs.values[i];

	for (u32 i = 0; i < profile->nr_contexts; i++) {
		struct pair pair = key(outline, &profile->contexts[i]);
		const struct pair *found = bsearch(&pair, pairs.values, pairs.count, sizeof(pair),
						   compare_pairs);

		pairs.positions[i] = found && outline->samples[i] ? (u32)(found - pairs.values) : NO_COLUMN;
	}
	return pairs;
}

static void free_pairs(struct pairs *pairs)
{
	free(pairs->values);
	free(pairs->positions);
}

static void put_process(const struct outline *outline, u32 pid, FILE *out)
{
	const struct opreport *report = outline->document.report;
	const struct profile *profile = &report->model.profile;
	struct amount *sums = xcalloc(report->nr_columns, sizeof(*sums));
	const char *name = "";
	u32 application = NO_APPLICATION;

	for (u32 i = 0; i < profile->nr_contexts; i++) {
		if (!outline->samples[i] || profile->contexts[i].pid != pid)
			continue;
		sums[outline->classes.positions[i]].samples += outline->samples[i];
		if (application == NO_APPLICATION && profile->contexts[i].comm[0]) {
			name = profile->contexts[i].comm;
			application = legacy_application(profile, name);
		}
	}
	fprintf(out, "<process pid=\"%u\"", pid);
	xml_attribute("name", application == NO_APPLICATION ? name : profile->images[application].name,
		      out);
	fputs(">\n", out);
	xml_counts(report, sums, out);
	free(sums);
}

static void put_processes(struct outline *outline)
{
	struct opreport *report = outline->document.report;
	const struct pair *open = NULL;
	FILE *out = outline->document.body.out;

	for (u32 i = 0; i < outline->tasks.count; i++) {
		const struct pair *task = &outline->tasks.values[i];
		struct listing listing;

		for (u32 j = 0; j < report->model.profile.nr_contexts; j++)
			report->context_columns[j] = outline->tasks.positions[j] == i ?
						     outline->classes.positions[j] : NO_COLUMN;
		opreport_listing_init(&listing, report);
		if (listing.nr_shown) {
			if (open && open->major != task->major)
				fputs("</process>\n", out);
			if (!open || open->major != task->major)
				put_process(outline, task->major, out);
			open = task;
			fprintf(out, "<thread tid=\"%u\">\n", task->minor);
			xml_counts(report, listing.table.sums, out);
			xml_functions(&outline->document, &listing, false);
			fputs("</thread>\n", out);
		}
		opreport_listing_free(&listing);
	}
	if (open)
		fputs("</process>\n", out);
}

static void put_body(struct outline *outline)
{
	struct opreport *report = outline->document.report;
	struct listing listing;

	report->nr_columns = outline->classes.count;
	report->context_columns = xcalloc(report->model.profile.nr_contexts, sizeof(u32));
	if (!report->merges[MERGE_ALL] && !report->merges[MERGE_TGID] &&
	    model_has_flag(&report->model, OPROF_SAMPLE_THREAD)) {
		put_processes(outline);
		return;
	}
	for (u32 i = 0; i < report->model.profile.nr_contexts; i++)
		report->context_columns[i] = outline->classes.positions[i];
	opreport_listing_init(&listing, report);
	if (listing.nr_shown)
		xml_functions(&outline->document, &listing, true);
	opreport_listing_free(&listing);
}

static void put_opening(const struct outline *outline, FILE *out)
{
	const struct opreport *report = outline->document.report;
	const struct profile *profile = &report->model.profile;

	fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", out);
	fputs("<profile schemaversion=\"" SCHEMA_VERSION "\" title=\"opreport\" mhz=\"0\"", out);
	xml_attribute("cputype", profile->system.cpu_type ?: "generic", out);
	xml_attribute("processor", legacy_cpu_title(profile), out);
	if (outline->by_cpu && profile->system.nr_cpus)
		fprintf(out, " separatedcpus=\"%llu\"", profile->system.nr_cpus);
	fputs(">\n<options", out);
	xml_attribute("debuginfo", report->debug_info ? "true" : NULL, out);
	xml_attribute("details", report->details ? "true" : NULL, out);
	xml_attribute("excludedependent", report->options.exclude_dependent ? "true" : NULL, out);
	xml_attribute("excludesymbols", report->options.exclude_symbols, out);
	xml_attribute("includesymbols", report->options.include_symbols, out);
	xml_attribute("imagepath", report->options.paths.image_path, out);
	fputs("/>\n", out);
}

static bool begins_event(const struct pairs *classes, u32 position)
{
	return !position || classes->values[position].major != classes->values[position - 1].major;
}

static void put_setup(const struct outline *outline, FILE *out)
{
	const struct profile *profile = &outline->document.report->model.profile;

	fputs("<setup>\n", out);
	for (u32 i = 0, id = 0; i < outline->classes.count; i++) {
		struct legacy_event event = legacy_describe_event(profile, outline->classes.values[i].major);

		if (!begins_event(&outline->classes, i))
			continue;
		if (event.is_timer && !outline->by_event) {
			fputs("<timersetup/>\n", out);
			continue;
		}
		fprintf(out, "<eventsetup id=\"%u\"", id++);
		xml_attribute("eventname", event.name, out);
		fprintf(out, " unitmask=\"%u\" setupcount=\"%llu\"/>\n", event.mask, event.count);
	}
	fputs("</setup>\n", out);
}

static void put_classes(const struct outline *outline, FILE *out)
{
	const struct profile *profile = &outline->document.report->model.profile;

	fputs("<classes>\n", out);
	for (u32 i = 0, nr_events = 0; i < outline->classes.count; i++) {
		const struct pair *class = &outline->classes.values[i];
		u32 mask = legacy_describe_event(profile, class->major).mask;

		nr_events += begins_event(&outline->classes, i);
		fprintf(out, "<class name=\"c%u\"", i);
		if (outline->by_cpu)
			fprintf(out, " cpu=\"%u\"", class->minor);
		if (outline->by_event)
			fprintf(out, " event=\"%u\"", nr_events - 1);
		if (mask)
			fprintf(out, " mask=\"%u\"", mask);
		fputs("/>\n", out);
	}
	fputs("</classes>\n", out);
}

static void put_table(const char *element, struct xml_part *part, FILE *out)
{
	if (out)
		fprintf(out, "<%s>\n", element);
	xml_part_close(part, out);
	if (out)
		fprintf(out, "</%s>\n", element);
}

int opreport_print_xml(struct opreport *report)
{
	const struct profile *profile = &report->model.profile;
	struct outline outline = {
		.document = { .report = report },
		.samples = xcalloc(profile->nr_contexts, sizeof(*outline.samples)),
		.by_cpu = !report->merges[MERGE_ALL] && !report->merges[MERGE_CPU] &&
			  model_has_flag(&report->model, OPROF_SAMPLE_CPU),
	};
	struct document *document = &outline.document;
	FILE *out;

	for (u32 i = 0; i < profile->nr_stacks; i++)
		outline.samples[profile->stacks[i].context] += profile->stacks[i].samples;
	outline.classes = file_contexts(&outline, class_of);
	outline.tasks = file_contexts(&outline, task_of);
	for (u32 i = 1; i < outline.classes.count; i++)
		outline.by_event |= begins_event(&outline.classes, i);

	xml_part_open(&document->body);
	xml_part_open(&document->symbols);
	xml_part_open(&document->details);
	put_body(&outline);

	out = document->first_id ? report->out : NULL;
	if (out) {
		put_opening(&outline, out);
		put_setup(&outline, out);
		if (outline.classes.count > 1)
			put_classes(&outline, out);
	}
	xml_part_close(&document->body, out);
	put_table("symboltable", &document->symbols, out);
	put_table("detailtable", &document->details, document->has_details ? out : NULL);
	if (out)
		fputs("</profile>\n", out);

	free_pairs(&outline.tasks);
	free_pairs(&outline.classes);
	free(outline.samples);
	return out ? 0 : pr_err(NOTHING_LISTED);
}
