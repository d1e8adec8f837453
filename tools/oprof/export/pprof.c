// SPDX-License-Identifier: GPL-2.0
/* pprof's profile.proto, gzipped. An image is a mapping, and a place a location. */
#include <string.h>
#include <zlib.h>

#include "export/formats.h"
#include "export/protobuf.h"
#include "model/table.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/escape.h"
#include "views/header.h"

/*
 * Recordings hold no addresses, so each image gets a range in which the address
 * is the offset. The size never varies, as pprof merges only mappings of one size.
 */
#define MAPPING_SIZE	(1ULL << 48)
#define GZIP_WINDOW	(MAX_WBITS + 16)

enum {
	PROFILE_SAMPLE_TYPE = 1, PROFILE_SAMPLE, PROFILE_MAPPING, PROFILE_LOCATION,
	PROFILE_FUNCTION, PROFILE_STRING, PROFILE_TIME = 9, PROFILE_DURATION, PROFILE_PERIOD_TYPE,
	PROFILE_PERIOD, PROFILE_COMMENT, PROFILE_DEFAULT_TYPE,
};

enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_ADDRESS, LOCATION_LINE };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_SYSTEM_NAME, FUNCTION_FILE, FUNCTION_START_LINE };

enum {
	MAPPING_ID = 1, MAPPING_START, MAPPING_LIMIT, MAPPING_FILE = 5, MAPPING_BUILD_ID,
	MAPPING_HAS_FUNCTIONS, MAPPING_HAS_FILES, MAPPING_HAS_LINES, MAPPING_HAS_INLINES,
};

struct mapping {
	u64 weight;
	bool used, has_lines;
};

struct pprof {
	struct model *model;
	const struct pprof_part *part;	/* or NULL */
	struct message message;
	struct names strings;
	struct names functions;		/* each as the numbers of its fields */
	struct names roots;		/* locations that follow the places' */
	struct mapping *mappings;	/* by image */
	bool *located;			/* by place */
};

/* Strings must be UTF-8, and pprof prints them as they are. */
static u32 string(struct pprof *pprof, const char *text)
{
	char *escaped = escape(text, "");
	u32 number = names_add(&pprof->strings, escaped);

	free(escaped);
	return number;
}

static void put_type(struct pprof *pprof, u32 field, const char *name, const char *unit)
{
	struct message type = {};

	pb_number(&type, TYPE_NAME, string(pprof, name));
	pb_number(&type, TYPE_UNIT, string(pprof, unit));
	pb_message(&pprof->message, field, &type);
}

/* Each event has two values: its samples, and their weight. */
static void put_types(struct pprof *pprof, const struct export *export)
{
	for (u32 i = 0; i < export->nr_events; i++) {
		const struct profile_event *event = &pprof->model->profile.events[export->events[i]];
		const char *name = event_is_timer(event) ? "cpu" : event->name;
		const char *unit = event_counts_time(event) ? "nanoseconds" : "count";
		char *samples = i ? xasprintf("%s_samples", name) : xstrdup("samples");

		put_type(pprof, PROFILE_SAMPLE_TYPE, samples, "count");
		put_type(pprof, PROFILE_SAMPLE_TYPE, name, unit);
		free(samples);
		if (i)
			continue;
		put_type(pprof, PROFILE_PERIOD_TYPE, name, unit);
		pb_number(&pprof->message, PROFILE_PERIOD,
			   event->count ?: event->weight / (event->samples ?: 1));
		pb_number(&pprof->message, PROFILE_DEFAULT_TYPE, string(pprof, name));
	}
}

static u32 function_id(struct pprof *pprof, const struct function *function,
		       const struct source_frame *source)
{
	u32 name = string(pprof, function->name), path = string(pprof, source->file ?: "");
	u32 system_name = string(pprof, function->linkage_name ?: ""), known = pprof->functions.count;
	u32 id = names_addf(&pprof->functions, "%u %u %u %u", name, system_name, path,
			    source->start_line) + 1;
	struct message message = {};

	if (id <= known)
		return id;
	pb_number(&message, FUNCTION_ID, id);
	pb_number(&message, FUNCTION_NAME, name);
	pb_number(&message, FUNCTION_SYSTEM_NAME, system_name);
	pb_number(&message, FUNCTION_FILE, path);
	pb_number(&message, FUNCTION_START_LINE, source->start_line);
	pb_message(&pprof->message, PROFILE_FUNCTION, &message);
	return id;
}

static void put_location(struct pprof *pprof, u32 position)
{
	struct model *model = pprof->model;
	const struct profile_place *place = &model->profile.places[position];
	struct source_frame sources[SOURCE_DEPTH_MAX] = {};
	u32 depth = symbolizer_source(&model->symbolizer, position, sources) ?: 1;
	struct message location = {}, line = {};

	pb_number(&location, LOCATION_ID, position + 1);
	pb_number(&location, LOCATION_MAPPING, place->image + 1);
	pb_number(&location, LOCATION_ADDRESS,
		   (place->image + 1) * MAPPING_SIZE + (place->offset < MAPPING_SIZE ? place->offset : 0));

	for (u32 level = model->frames.inlines ? 0 : depth - 1; level < depth; level++) {
		const struct source_frame *source = &sources[level];
		struct function function = { .name = (char *)source->function ?: "[unknown]" };

		if (level == depth - 1)
			function = *model_function(model, model->place_functions[position]);
		pb_number(&line, LINE_FUNCTION, function_id(pprof, &function, source));
		pb_number(&line, LINE_NUMBER, source->line);
		pb_message(&location, LOCATION_LINE, &line);
		pprof->mappings[place->image].has_lines |= !!source->line;
	}
	pb_message(&pprof->message, PROFILE_LOCATION, &location);
	pprof->mappings[place->image].used = true;
	pprof->located[position] = true;
}

static u32 root_location(struct pprof *pprof, const char *name)
{
	u32 first = pprof->model->profile.nr_places + 1, known = pprof->roots.count;
	u32 id = first + names_add(&pprof->roots, name);
	struct message location = {}, line = {};

	if (id < first + known)
		return id;
	pb_number(&line, LINE_FUNCTION, function_id(pprof, &(struct function){ .name = (char *)name },
						    &(struct source_frame){}));
	pb_number(&location, LOCATION_ID, id);
	pb_message(&location, LOCATION_LINE, &line);
	pb_message(&pprof->message, PROFILE_LOCATION, &location);
	return id;
}

static void put_label(struct pprof *pprof, struct message *sample, const char *key, const char *text)
{
	struct message label = {};

	pb_number(&label, LABEL_KEY, string(pprof, key));
	pb_number(&label, LABEL_TEXT, string(pprof, text));
	pb_message(sample, SAMPLE_LABEL, &label);
}

/* As text, since pprof takes a numeric label of 0 for none. */
static void put_id_label(struct pprof *pprof, struct message *sample, const char *key, u32 id)
{
	char text[16];

	snprintf(text, sizeof(text), "%u", id);
	put_label(pprof, sample, key, text);
}

static void put_labels(struct pprof *pprof, struct message *sample,
		       const struct profile_context *context)
{
	put_label(pprof, sample, "comm", context->comm);
	if (pprof->model->profile.system.hostname)
		put_label(pprof, sample, "host", pprof->model->profile.system.hostname);
	if (context->flags & OPROF_SAMPLE_THREAD) {
		put_id_label(pprof, sample, "pid", context->pid);
		put_id_label(pprof, sample, "tid", context->tid);
	}
	if (context->flags & OPROF_SAMPLE_CPU)
		put_id_label(pprof, sample, "cpu", context->cpu);
	if (context->flags & OPROF_SAMPLE_TRUNCATED)
		put_label(pprof, sample, "stack", "truncated");
}

static void put_sample(struct pprof *pprof, const struct profile_stack *stack, u32 column,
		       u32 nr_columns)
{
	const struct profile *profile = &pprof->model->profile;
	const struct profile_context *context = model_context(pprof->model, stack);
	const u32 *places = profile_frames(profile, stack);
	struct message sample = {}, packed = {};

	for (u32 i = 0; i < stack->depth; i++) {
		if (!pprof->located[places[i]])
			put_location(pprof, places[i]);
		pb_varint(&packed, places[i] + 1);
	}
	if (pprof->part && context->flags & OPROF_SAMPLE_TRUNCATED)
		pb_varint(&packed, root_location(pprof, "[truncated]"));
	if (pprof->part)
		pb_varint(&packed, root_location(pprof, context->comm));
	pb_message(&sample, SAMPLE_LOCATIONS, &packed);

	for (u32 i = 0; i < nr_columns; i++) {
		pb_varint(&packed, i == column ? stack->samples : 0);
		pb_varint(&packed, i == column ? stack->weight : 0);
	}
	pb_message(&sample, SAMPLE_VALUES, &packed);
	if (!pprof->part)
		put_labels(pprof, &sample, context);
	pb_message(&pprof->message, PROFILE_SAMPLE, &sample);
	pprof->mappings[profile->places[places[0]].image].weight += stack->weight;
}

static void put_mapping(struct pprof *pprof, u32 position)
{
	const struct profile_image *image = &pprof->model->profile.images[position];
	bool has_lines = pprof->mappings[position].has_lines;
	char hex[2 * OPROF_BUILD_ID_MAX + 1];
	struct message mapping = {};

	pb_number(&mapping, MAPPING_ID, position + 1);
	pb_number(&mapping, MAPPING_START, (position + 1) * MAPPING_SIZE);
	pb_number(&mapping, MAPPING_LIMIT, (position + 2) * MAPPING_SIZE);
	pb_number(&mapping, MAPPING_FILE, string(pprof, image->name));
	pb_number(&mapping, MAPPING_BUILD_ID,
		   string(pprof, format_hex(hex, image->build_id, image->build_id_size)));
	pb_number(&mapping, MAPPING_HAS_FUNCTIONS, true);
	pb_number(&mapping, MAPPING_HAS_FILES, has_lines);
	pb_number(&mapping, MAPPING_HAS_LINES, has_lines);
	pb_number(&mapping, MAPPING_HAS_INLINES, has_lines && pprof->model->frames.inlines);
	pb_message(&pprof->message, PROFILE_MAPPING, &mapping);
}

/* pprof takes the first for the program, so that is the hottest file. */
static void put_mappings(struct pprof *pprof)
{
	const struct profile *profile = &pprof->model->profile;
	u32 hottest = profile->nr_images;

	for (u32 i = 0; i < profile->nr_images; i++)
		if (profile->images[i].kind == OPROF_IMAGE_FILE &&
		    pprof->mappings[i].weight > pprof->mappings[hottest].weight)
			hottest = i;
	if (hottest < profile->nr_images)
		put_mapping(pprof, hottest);
	for (u32 i = 0; i < profile->nr_images; i++)
		if (pprof->mappings[i].used && i != hottest)
			put_mapping(pprof, i);
}

static void put_facts(struct pprof *pprof)
{
	const struct profile *profile = &pprof->model->profile;
	struct notes notes = {};

	pb_number(&pprof->message, PROFILE_TIME,
		  pprof->part ? pprof->part->time : profile->system.start_time);
	pb_number(&pprof->message, PROFILE_DURATION, profile_duration(profile));
	note_losses(&notes, pprof->model);
	for (u32 i = 0; i < notes.count; i++)
		if (notes.notes[i].is_warning || profile->samples_estimated)
			pb_number(&pprof->message, PROFILE_COMMENT, string(pprof, notes.notes[i].text));
	notes_free(&notes);
}

static void write_gzip(const struct message *message, FILE *out)
{
	z_stream stream = { .next_in = message->bytes, .avail_in = message->size };
	u8 block[BUFSIZ];
	int status;

	if (stream.avail_in != message->size)
		die("the profile is beyond pprof's limit of 4 GiB");
	if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW, MAX_MEM_LEVEL,
			 Z_DEFAULT_STRATEGY) != Z_OK)
		die("out of memory");
	do {
		stream.next_out = block;
		stream.avail_out = sizeof(block);
		status = deflate(&stream, Z_FINISH);
		fwrite(block, 1, sizeof(block) - stream.avail_out, out);
	} while (status == Z_OK);
	deflateEnd(&stream);
}

void write_pprof_part(const struct export *export, const struct pprof_part *part, FILE *out)
{
	const struct profile *profile = &export->model->profile;
	struct pprof pprof = {
		.model = export->model,
		.part = part,
		.mappings = xcalloc(profile->nr_images + 1, sizeof(*pprof.mappings)),
		.located = xcalloc(profile->nr_places + 1, sizeof(*pprof.located)),
	};

	string(&pprof, "");
	put_types(&pprof, export);
	for (u32 i = 0; i < (part ? part->nr_stacks : profile->nr_stacks); i++) {
		const struct profile_stack *stack = &profile->stacks[part ? part->stacks[i] : i];

		for (u32 column = 0; stack->samples && column < export->nr_events; column++)
			if (export->events[column] == model_context(export->model, stack)->event)
				put_sample(&pprof, stack, column, export->nr_events);
	}
	put_mappings(&pprof);
	put_facts(&pprof);
	for (u32 i = 0; i < pprof.strings.count; i++)
		pb_bytes(&pprof.message, PROFILE_STRING, pprof.strings.texts[i],
			  strlen(pprof.strings.texts[i]));
	write_gzip(&pprof.message, out);

	free(pprof.message.bytes);
	names_free(&pprof.strings);
	names_free(&pprof.functions);
	names_free(&pprof.roots);
	free(pprof.mappings);
	free(pprof.located);
}

void write_pprof(const struct export *export, FILE *out)
{
	write_pprof_part(export, NULL, out);
}
