// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>

#include "recording/python_lines.h"
#include "recording/stream.h"
#include "util/alloc.h"

#define UNPLACED	UINT32_MAX
#define PAGE_ENTRIES	256
#define SYMBOL_ID_MAX	0xffffff

/*
 * What one of the driver's ids stands for. It enters the profile with the first
 * sample that needs it, and again after each stream_switch().
 */
struct definition {
	char *name;		/* NULL if the id is not in use */
	union {
		struct profile_image *image;
		u32 length;
	};
	u32 position;
	struct python_lines lines;
};

struct id_table {
	struct definition **pages;
	u32 nr_pages;
};

enum { EVENTS, IMAGES, SYMBOLS, NR_TABLES };

struct stream {
	struct profile *profile;
	struct stream_hooks hooks;
	void *data;
	struct id_table tables[NR_TABLES];
	struct oprof_sample_key last_key;
	u32 last_context;
	__u64 deep_frames[PROFILE_DEPTH_MAX];	/* with those of a callers record at the end */
	u32 nr_callers;
	bool callers_are_cut;
	u64 epoch_end;		/* the last one's, by CLOCK_MONOTONIC; or 0 */
	s64 wall_offset;	/* the first one's, so that a step of the clock bends no profile */
	bool has_header;
	const char *fault;
};

static inline struct definition *lookup(const struct id_table *table, u32 id)
{
	struct definition *page;

	if (id / PAGE_ENTRIES >= table->nr_pages)
		return NULL;
	page = table->pages[id / PAGE_ENTRIES];
	return page && page[id % PAGE_ENTRIES].name ? &page[id % PAGE_ENTRIES] : NULL;
}

static struct definition *define(struct id_table *table, u32 id, const char *name)
{
	struct definition **page, *definition;

	while (table->nr_pages <= id / PAGE_ENTRIES)
		*array_push(table->pages, table->nr_pages) = NULL;
	page = &table->pages[id / PAGE_ENTRIES];
	if (!*page)
		*page = xcalloc(PAGE_ENTRIES, sizeof(**page));

	definition = &(*page)[id % PAGE_ENTRIES];
	free(definition->name);
	python_lines_free(&definition->lines);
	definition->name = xstrdup(name);
	definition->position = UNPLACED;
	return definition;
}

static bool ends_in_record(const struct oprof_record *record, const char *text)
{
	size_t offset = text - (const char *)record;

	return offset < record->size && memchr(text, '\0', record->size - offset);
}

static const char *decode_header(struct stream *stream, const struct oprof_header_record *header)
{
	if (header->record.size < sizeof(*header) || header->magic != OPROF_BUFFER_MAGIC)
		return "the header is not oprof's";
	if (header->version != OPROF_ABI_VERSION)
		return "it is of a version that this oprof does not know";
	stream->has_header = true;
	return NULL;
}

static const char *decode_event(struct stream *stream, const struct oprof_event_record *event)
{
	if (event->record.size < sizeof(*event) || !ends_in_record(&event->record, event->name) ||
	    event->id > UINT16_MAX)
		return "an event record is malformed";
	define(&stream->tables[EVENTS], event->id, event->name);
	stream->last_context = UNPLACED;
	return NULL;
}

static const char *decode_image(struct stream *stream, const struct oprof_image_record *record)
{
	struct definition *definition;

	if (!ends_in_record(&record->record, record->name) ||
	    record->build_id_size > OPROF_BUILD_ID_MAX)
		return "an image record is malformed";

	definition = define(&stream->tables[IMAGES], record->id, record->name);
	if (!definition->image)
		definition->image = xmalloc(sizeof(*definition->image));
	*definition->image = (struct profile_image){
		.name = definition->name,
		.kind = record->kind <= OPROF_IMAGE_PYTHON ? record->kind : OPROF_IMAGE_UNKNOWN,
		.build_id_size = record->build_id_size,
		.file_size = record->file_size,
		.mtime_sec = record->mtime_sec,
		.mtime_nsec = record->mtime_nsec,
		.pid = record->pid,
		.ns_pid = record->ns_pid,
	};
	memcpy(definition->image->build_id, record->build_id, record->build_id_size);
	if (stream->hooks.image)
		stream->hooks.image(stream->data, record, definition->image);
	return NULL;
}

static const char *decode_symbol(struct stream *stream, const struct oprof_symbol_record *symbol)
{
	if (!ends_in_record(&symbol->record, symbol->name) || symbol->id > SYMBOL_ID_MAX)
		return "a symbol record is malformed";
	define(&stream->tables[SYMBOLS], symbol->id, symbol->name)->length = symbol->length;
	return NULL;
}

static const char *decode_lines(struct stream *stream, const struct oprof_lines_record *record)
{
	struct definition *symbol;

	if (record->record.size < sizeof(*record) ||
	    record->length > record->record.size - sizeof(*record))
		return "a lines record is malformed";
	symbol = lookup(&stream->tables[SYMBOLS], record->id);
	if (symbol)
		python_lines_read(&symbol->lines, symbol->length, record->bytes, record->length);
	return NULL;
}

static u32 place_cgroup(struct stream *stream, u32 id)
{
	const char *path = stream->hooks.cgroup ? stream->hooks.cgroup(stream->data, id) : NULL;
	char unnamed[32];

	if (!path)
		snprintf(unnamed, sizeof(unnamed), "[cgroup %u]", id);
	return profile_add_symbol(stream->profile, path ?: unnamed, 0);
}

static __out_of_line u32 place_new_context(struct stream *stream,
					   const struct oprof_sample_key *key)
{
	struct profile_context context;
	struct definition *event;

	event = lookup(&stream->tables[EVENTS], key->event);
	if (!event)
		return UNPLACED;
	if (event->position == UNPLACED)
		event->position = profile_add_event(stream->profile, event->name);

	context = (struct profile_context){
		.event = event->position,
		.flags = key->flags & ~(stream->hooks.merges_threads ? OPROF_SAMPLE_THREAD : 0),
		.cpu = key->cpu,
		.pid = key->pid,
		.tid = key->tid,
	};
	memcpy(context.comm, key->comm, sizeof(context.comm));
	if (key->cpu && !(key->flags & OPROF_SAMPLE_CPU))
		context.cgroup = place_cgroup(stream, key->cpu) + 1;
	stream->last_key = *key;
	stream->last_context = profile_add_context(stream->profile, &context);
	return stream->last_context;
}

/* memcmp() would be a call. */
static inline bool same_key(const struct oprof_sample_key *a, const struct oprof_sample_key *b)
{
	u64 x[4], y[4];

	_Static_assert(sizeof(x) == sizeof(*a), "a key is four words");
	memcpy(x, a, sizeof(x));
	memcpy(y, b, sizeof(y));
	return x[0] == y[0] && x[1] == y[1] && x[2] == y[2] && x[3] == y[3];
}

/* Records of one task tend to come together, so the last key is remembered. */
static inline u32 place_context(struct stream *stream, const struct oprof_sample_key *key)
{
	if (stream->last_context != UNPLACED && same_key(key, &stream->last_key))
		return stream->last_context;
	return place_new_context(stream, key);
}

static void place_in_symbol(struct stream *stream, u64 frame, bool is_python,
			    struct profile_place *place)
{
	struct definition *symbol = lookup(&stream->tables[SYMBOLS], OPROF_FRAME_SYMBOL(frame));

	if (!symbol)
		return;
	if (symbol->position == UNPLACED)
		symbol->position = profile_add_symbol(stream->profile, symbol->name,
						      symbol->length);
	place->symbol = symbol->position;
	place->offset = OPROF_FRAME_SYMBOL_OFFSET(frame);
	if (is_python)
		place->offset = python_line_at(&symbol->lines, place->offset);
}

static inline u32 place_frame(struct stream *stream, u64 frame, bool folded)
{
	struct definition *image = lookup(&stream->tables[IMAGES], OPROF_FRAME_IMAGE(frame));
	struct profile_place place = { 0, PROFILE_NO_SYMBOL, PROFILE_NO_OFFSET };

	if (!image) {
		place.image = profile_add_image(stream->profile,
						&(struct profile_image){ .name = "[unknown]" });
		return profile_add_place(stream->profile, place);
	}
	if (image->position == UNPLACED)
		image->position = profile_add_image(stream->profile, image->image);
	place.image = image->position;

	switch (folded ? OPROF_IMAGE_UNKNOWN : image->image->kind) {
	case OPROF_IMAGE_UNKNOWN:
		break;
	case OPROF_IMAGE_KERNEL:
	case OPROF_IMAGE_MODULE:
	case OPROF_IMAGE_PYTHON:
		place_in_symbol(stream, frame, image->image->kind == OPROF_IMAGE_PYTHON, &place);
		break;
	default:
		place.offset = OPROF_FRAME_OFFSET(frame);
	}
	return profile_add_place(stream->profile, place);
}

static bool is_wanted(struct stream *stream, const struct oprof_sample_key *key, u64 frame,
		      u64 samples)
{
	const struct definition *image = lookup(&stream->tables[IMAGES], OPROF_FRAME_IMAGE(frame));

	return stream->hooks.wanted(stream->data, key, image ? image->name : "", samples);
}

static inline void count(struct stream *stream, u32 stack, bool is_new, u64 samples, u64 weight)
{
	stream->profile->stacks[stack].samples += samples;
	stream->profile->stacks[stack].weight += weight;
	if (stream->hooks.keeps_time)
		timeline_count(&stream->profile->timeline, stack, samples, weight);
	if (!is_new && stream->hooks.recounted)
		stream->hooks.recounted(stream->data, stack, samples, weight);
}

static void count_for_event(struct profile *profile, u32 context, u64 samples, u64 weight)
{
	struct profile_event *event = &profile->events[profile->contexts[context].event];

	event->samples += samples;
	event->weight += weight;
}

static inline const char *add_samples(struct stream *stream, const struct oprof_sample_key *key,
				      const __u64 *frames, u32 depth, u64 samples, u64 weight)
{
	u32 context, places[PROFILE_DEPTH_MAX], stack, known = stream->profile->nr_stacks;

	if (stream->hooks.wanted && !is_wanted(stream, key, frames[0], samples))
		return NULL;
	context = place_context(stream, key);
	if (context == UNPLACED)
		return "samples refer to an event that was never named";
	for (u32 i = 0; i < depth; i++)
		places[i] = place_frame(stream, frames[i], key->flags & OPROF_SAMPLE_FOLDED);

	stack = profile_add_stack(stream->profile, context, places, depth);
	count(stream, stack, stack >= known, samples, weight);
	count_for_event(stream->profile, context, samples, weight);
	return NULL;
}

static const char *decode_callers(struct stream *stream, const struct oprof_callers_record *record)
{
	if (record->record.size < sizeof(*record) ||
	    record->count > (record->record.size - sizeof(*record)) / sizeof(__u64))
		return "a callers record is malformed";
	stream->nr_callers = min_t(u32, record->count, PROFILE_DEPTH_MAX - OPROF_DEPTH_MAX);
	stream->callers_are_cut = record->flags & OPROF_SAMPLE_TRUNCATED ||
				  stream->nr_callers < record->count;
	memcpy(stream->deep_frames + OPROF_DEPTH_MAX, record->frames,
	       stream->nr_callers * sizeof(__u64));
	return NULL;
}

static __out_of_line const char *add_deep_samples(struct stream *stream,
						  const struct oprof_samples_record *record)
{
	u32 depth = OPROF_DEPTH_MAX + stream->nr_callers;
	struct oprof_sample_key key = record->key;

	if (key.depth != OPROF_DEPTH_MAX)
		return "a callers record goes with a stack that was not cut";
	stream->nr_callers = 0;
	if (!stream->callers_are_cut)
		key.flags &= ~OPROF_SAMPLE_TRUNCATED;
	memcpy(stream->deep_frames, record->frames, OPROF_DEPTH_MAX * sizeof(__u64));
	return add_samples(stream, &key, stream->deep_frames, depth, record->samples, record->weight);
}

static const char *decode_samples(struct stream *stream, const struct oprof_samples_record *record)
{
	if (record->record.size < sizeof(*record) || !record->key.depth ||
	    record->record.size < sizeof(*record) + record->key.depth * sizeof(__u64))
		return "a samples record is malformed";
	if (stream->nr_callers)
		return add_deep_samples(stream, record);
	return add_samples(stream, &record->key, record->frames, record->key.depth,
			   record->samples, record->weight);
}

static const char *decode_mappings(struct stream *stream,
				   const struct oprof_mappings_record *record)
{
	if (record->record.size < sizeof(*record) ||
	    record->count > (record->record.size - sizeof(*record)) / sizeof(*record->mappings))
		return "a mappings record is malformed";
	if (stream->hooks.mappings)
		stream->hooks.mappings(stream->data, record);
	return NULL;
}

static const char *decode_snapshot(struct stream *stream,
				   const struct oprof_snapshot_record *record)
{
	__u64 frames[PROFILE_DEPTH_MAX];
	struct oprof_sample_key key;
	bool truncated = true;
	u32 depth = 0;

	if (record->record.size < sizeof(*record) || !record->key.depth ||
	    record->nr_regs > OPROF_USER_REGS_MAX || record->record.size <
	    sizeof(*record) + record->key.depth * sizeof(__u64) + (u64)record->stack_size)
		return "a snapshot record is malformed";

	if (stream->hooks.unwind)
		depth = stream->hooks.unwind(stream->data, record, frames, &truncated);
	key = record->key;
	if (!(key.flags & OPROF_SAMPLE_CPU))
		key.cpu = OPROF_SNAPSHOT_CGROUP(record);
	key.flags &= ~OPROF_SAMPLE_TRUNCATED;
	if (truncated || !depth)
		key.flags |= OPROF_SAMPLE_TRUNCATED;
	return add_samples(stream, &key, depth ? frames : record->frames, depth ?: key.depth, 1,
			   record->weight);
}

static void end_epoch(struct stream *stream, u64 start, u64 end)
{
	start = max(start, stream->epoch_end);
	if (start >= end || !stream->hooks.keeps_time)
		return;
	timeline_close(&stream->profile->timeline, start + stream->wall_offset,
		       end + stream->wall_offset);
	stream->epoch_end = end;
}

static const char *decode_epoch(struct stream *stream, const struct oprof_epoch_record *record)
{
	if (record->record.size < sizeof(*record))
		return "an epoch record is malformed";
	if (!stream->epoch_end || !stream->profile->timeline.nr_epochs)
		stream->wall_offset = record->wall_offset;
	if (record->start + stream->wall_offset > record->end + stream->wall_offset)
		return "an epoch ends before it starts";
	end_epoch(stream, record->start, record->end);
	return NULL;
}

void stream_cut_epoch(struct stream *stream, u64 monotonic)
{
	if (stream->epoch_end)
		end_epoch(stream, stream->epoch_end, monotonic);
}

static const char *decode_record(struct stream *stream, const struct oprof_record *record)
{
	if (!stream->has_header && record->type != OPROF_RECORD_HEADER)
		return "it does not start with a header";

	switch (record->type) {
	case OPROF_RECORD_HEADER:
		return decode_header(stream, (const void *)record);
	case OPROF_RECORD_EVENT:
		return decode_event(stream, (const void *)record);
	case OPROF_RECORD_IMAGE:
		return decode_image(stream, (const void *)record);
	case OPROF_RECORD_SYMBOL:
		return decode_symbol(stream, (const void *)record);
	case OPROF_RECORD_LINES:
		return decode_lines(stream, (const void *)record);
	case OPROF_RECORD_SAMPLES:
		return decode_samples(stream, (const void *)record);
	case OPROF_RECORD_CALLERS:
		return decode_callers(stream, (const void *)record);
	case OPROF_RECORD_EPOCH:
		return decode_epoch(stream, (const void *)record);
	case OPROF_RECORD_MAPPINGS:
		return decode_mappings(stream, (const void *)record);
	case OPROF_RECORD_SNAPSHOT:
		return decode_snapshot(stream, (const void *)record);
	default:
		return NULL;
	}
}

size_t stream_decode(struct stream *stream, const void *bytes, size_t size)
{
	const u8 *start = bytes;
	size_t done = 0;

	while (!stream->fault && size - done >= sizeof(struct oprof_record)) {
		const struct oprof_record *record = (const void *)(start + done);

		if (!record->size || record->size % 8 || record->size > OPROF_RECORD_MAX)
			stream->fault = "a record has an impossible length";
		if (stream->fault || record->size > size - done)
			break;
		stream->fault = decode_record(stream, record);
		if (!stream->fault)
			done += record->size;
	}
	return done;
}

const char *stream_fault(const struct stream *stream)
{
	return stream->fault;
}

struct stream *stream_new(struct profile *profile, const struct stream_hooks *hooks, void *data)
{
	struct stream *stream = xcalloc(1, sizeof(*stream));

	if (hooks)
		stream->hooks = *hooks;
	stream->data = data;
	stream_switch(stream, profile);
	return stream;
}

void stream_switch(struct stream *stream, struct profile *profile)
{
	stream->profile = profile;
	stream->last_context = UNPLACED;
	for (const struct id_table *table = stream->tables; table < stream->tables + NR_TABLES;
	     table++)
		for (u32 page = 0; page < table->nr_pages; page++)
			for (u32 i = 0; table->pages[page] && i < PAGE_ENTRIES; i++)
				table->pages[page][i].position = UNPLACED;
}

static void free_table(struct id_table *table, bool has_images)
{
	for (u32 page = 0; page < table->nr_pages; page++) {
		for (u32 i = 0; table->pages[page] && i < PAGE_ENTRIES; i++) {
			free(table->pages[page][i].name);
			python_lines_free(&table->pages[page][i].lines);
			if (has_images)
				free(table->pages[page][i].image);
		}
		free(table->pages[page]);
	}
	free(table->pages);
}

void stream_free(struct stream *stream)
{
	if (!stream)
		return;
	for (int i = 0; i < NR_TABLES; i++)
		free_table(&stream->tables[i], i == IMAGES);
	free(stream);
}
