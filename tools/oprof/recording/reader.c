// SPDX-License-Identifier: GPL-2.0
/*
 * Loads a recording's samples file. A chunk that is damaged is skipped, and what
 * referred to its entries becomes [unknown], so samples never move to another name.
 */
#include <string.h>

#include "recording/chunk.h"
#include "recording/fields.h"
#include "recording/load.h"
#include "recording/repeats.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/options.h"

#define MISSING		UINT32_MAX
#define UNKNOWN_NAME	"[unknown]"
#define EVENTS_MAX	65536

/* From the file's numbers to positions in the profile. */
struct id_map {
	u32 *positions;
	u32 size;
};

struct reader {
	struct profile *profile;
	struct profile status;		/* the latest that the file has given */
	struct id_map events, images, symbols, places, contexts, stacks;
	struct id_map caller_parents, caller_places;
	struct seen_chunks seen;
	struct chunk *doubtful;		/* COUNTS that may be repeats */
	u32 nr_doubtful, nr_repeats;
	u64 id_limit;
	u64 version;
	u64 samples;
	size_t damaged_bytes;
	size_t first_damage;
	bool is_first;			/* the profile had no places before */
	bool cut_short;
	bool finished;
	bool is_one_epoch;	/* it has none of its own, but its series is to be cut by time */
};

static u32 map_get(const struct id_map *map, u64 id)
{
	return id < map->size ? map->positions[id] : MISSING;
}

static void map_set(struct id_map *map, u32 id, u32 position)
{
	while (map->size <= id)
		*array_push(map->positions, map->size) = MISSING;
	map->positions[id] = position;
}

static u32 unknown_image(struct reader *reader)
{
	return profile_add_image(reader->profile, &(struct profile_image){ .name = UNKNOWN_NAME });
}

static u32 find_place(struct reader *reader, u64 id)
{
	u32 place = map_get(&reader->places, id);

	if (place != MISSING)
		return place;
	return profile_add_place(reader->profile, (struct profile_place){
		unknown_image(reader), PROFILE_NO_SYMBOL, PROFILE_NO_OFFSET });
}

static u32 find_event(struct reader *reader, u64 id)
{
	u32 event = map_get(&reader->events, id);

	return event != MISSING ? event : profile_add_event(reader->profile, UNKNOWN_NAME);
}

static u32 find_context(struct reader *reader, u64 id, bool truncated)
{
	struct profile_context context = { .comm = UNKNOWN_NAME };
	u32 position = map_get(&reader->contexts, id);

	if (position != MISSING && !truncated)
		return position;
	if (position != MISSING)
		context = reader->profile->contexts[position];
	else
		context.event = find_event(reader, reader->events.size == 1 ? 0 : MISSING);
	if (truncated)
		context.flags |= OPROF_SAMPLE_TRUNCATED;
	return profile_add_context(reader->profile, &context);
}

static void read_fields(struct chunk *chunk, const struct field *fields, void *object)
{
	while (chunk_has_more(chunk)) {
		const char *name = get_string(chunk);

		fields_set(fields, object, name, get_string(chunk));
	}
}

static void read_event(struct reader *reader, struct chunk *chunk)
{
	struct profile_event event = {};
	u64 id = get_number(chunk);
	u32 position;

	read_fields(chunk, event_fields, &event);
	if (!event.name || id >= EVENTS_MAX) {
		chunk->malformed = true;
		fields_free(event_fields, &event);
		return;
	}
	map_set(&reader->events, id, profile_add_event(reader->profile, event.name));
	position = profile_add_event(&reader->status, event.name);
	fields_free(event_fields, &reader->status.events[position]);
	reader->status.events[position] = event;
}

static void read_stats(struct reader *reader, struct chunk *chunk)
{
	while (chunk_has_more(chunk)) {
		u32 stat = profile_add_stat(&reader->status, get_string(chunk));

		parse_u64(get_string(chunk), &reader->status.stats[stat].value);
	}
}

static void read_image(struct reader *reader, struct chunk *chunk, u32 id)
{
	struct profile_image image = { .name = (char *)get_string(chunk) };
	u64 kind = get_number(chunk);

	image.kind = kind <= OPROF_IMAGE_PYTHON ? kind : OPROF_IMAGE_UNKNOWN;
	image.file_size = get_number(chunk);
	image.mtime_sec = get_signed(chunk);
	image.mtime_nsec = get_number(chunk);
	image.pid = get_number(chunk);
	image.ns_pid = get_number(chunk);
	image.build_id_size = get_number(chunk);
	if (image.build_id_size > sizeof(image.build_id))
		chunk->malformed = true;
	else
		get_bytes(chunk, image.build_id, image.build_id_size);
	if (!chunk->malformed)
		map_set(&reader->images, id, profile_add_image(reader->profile, &image));
}

static void read_symbol(struct reader *reader, struct chunk *chunk, u32 id)
{
	const char *name = get_string(chunk);
	u32 length = get_number(chunk);

	if (!chunk->malformed)
		map_set(&reader->symbols, id, profile_add_symbol(reader->profile, name, length));
}

static void read_place(struct reader *reader, struct chunk *chunk, u32 id)
{
	struct profile_place place = { .symbol = PROFILE_NO_SYMBOL };
	u64 image = get_number(chunk);
	bool has_symbol = image & 1;

	place.image = map_get(&reader->images, image >> 1);
	if (has_symbol)
		place.symbol = map_get(&reader->symbols, get_number(chunk));
	place.offset = get_number(chunk) - 1;
	if (chunk->malformed || place.image == MISSING)
		return;
	if (has_symbol && place.symbol == MISSING)
		place.offset = PROFILE_NO_OFFSET;
	/* A whole recording has each place once, so there is nothing to search. */
	if (reader->is_first && !reader->damaged_bytes)
		map_set(&reader->places, id, profile_push_place(reader->profile, place));
	else
		map_set(&reader->places, id, profile_add_place(reader->profile, place));
}

/* As a context has it: 0 if its name was lost. */
static u32 find_cgroup(struct reader *reader, u32 symbol)
{
	u32 position = map_get(&reader->symbols, symbol);

	return position == MISSING ? 0 : position + 1;
}

static void read_context(struct reader *reader, struct chunk *chunk, u32 id)
{
	struct profile_context context = {};

	strncpy(context.comm, get_string(chunk), sizeof(context.comm) - 1);
	context.event = find_event(reader, get_number(chunk));
	context.flags = get_number(chunk);
	context.cpu = get_number(chunk);
	context.pid = get_number(chunk);
	context.tid = get_number(chunk);
	if (context.cpu && !(context.flags & OPROF_SAMPLE_CPU))
		context.cgroup = find_cgroup(reader, context.cpu - 1);
	if (!chunk->malformed)
		map_set(&reader->contexts, id, profile_add_context(reader->profile, &context));
}

/* The outermost caller is its own parent. */
static void read_caller(struct reader *reader, struct chunk *chunk, u32 id)
{
	u64 distance = get_number(chunk);
	u32 place = find_place(reader, get_number(chunk));

	if (distance > id)
		chunk->malformed = true;
	if (chunk->malformed)
		return;
	map_set(&reader->caller_parents, id, id - distance);
	map_set(&reader->caller_places, id, place);
}

/* Append @caller and those beyond it. Returns false if the outermost was not reached. */
static bool follow_callers(const struct reader *reader, u64 caller, u32 *frames, u32 *depth)
{
	while (*depth < PROFILE_DEPTH_MAX) {
		u32 parent = map_get(&reader->caller_parents, caller);

		if (parent == MISSING)
			break;
		frames[(*depth)++] = map_get(&reader->caller_places, caller);
		if (parent == caller)
			return true;
		caller = parent;
	}
	return false;
}

static void add_samples(struct reader *reader, u32 stack, u64 samples, u64 weight)
{
	reader->profile->stacks[stack].samples += samples;
	reader->profile->stacks[stack].weight += weight;
	reader->samples += samples;
	if (reader->is_one_epoch)
		timeline_count(&reader->profile->timeline, stack, samples, weight);
}

static void read_stack(struct reader *reader, struct chunk *chunk, u32 id, u64 *place)
{
	u64 context = get_number(chunk), samples, weight;
	u32 frames[PROFILE_DEPTH_MAX], depth = 1, stack;
	bool whole = true;

	if (context & 1)
		whole = follow_callers(reader, get_number(chunk), frames, &depth);
	*place += get_signed(chunk);
	get_count(chunk, &samples, &weight);
	if (chunk->malformed)
		return;

	frames[0] = find_place(reader, *place);
	stack = profile_add_stack(reader->profile, find_context(reader, context >> 1, !whole),
				  frames, depth);
	map_set(&reader->stacks, id, stack);
	add_samples(reader, stack, samples, weight);
}

static void read_counts(struct reader *reader, struct chunk *chunk)
{
	while (chunk_has_more(chunk)) {
		u32 stack = map_get(&reader->stacks, get_number(chunk));
		u64 samples, weight;

		get_count(chunk, &samples, &weight);
		if (!chunk->malformed && stack != MISSING)
			add_samples(reader, stack, samples, weight);
	}
}

/* Returns its end. @clock is that of the one before. */
static u64 read_epoch(struct reader *reader, struct chunk *chunk, u64 clock)
{
	struct timeline *timeline = &reader->profile->timeline;
	u64 start = clock + get_signed(chunk), end = start + get_number(chunk);
	u64 id = 0, samples, weight;

	chunk->malformed |= end <= start;
	if (chunk->malformed)
		return end;
	for (u64 left = get_number(chunk); left && !chunk->malformed; left--) {
		id += get_signed(chunk);
		get_count(chunk, &samples, &weight);
		if (!chunk->malformed && map_get(&reader->stacks, id) != MISSING)
			timeline_count(timeline, map_get(&reader->stacks, id), samples, weight);
	}
	timeline_append(timeline, start, end);
	return end;
}

static void read_epochs(struct reader *reader, struct chunk *chunk)
{
	if (get_number(chunk) != EPOCHS_VERSION)
		return;
	for (u64 clock = 0; chunk_has_more(chunk);)
		clock = read_epoch(reader, chunk, clock);
}

static void read_list(struct reader *reader, struct chunk *chunk)
{
	u64 last_place = 0;

	for (u64 id = get_number(chunk); chunk_has_more(chunk); id++) {
		if (id >= reader->id_limit)
			chunk->malformed = true;
		else if (chunk->type == CHUNK_IMAGES)
			read_image(reader, chunk, id);
		else if (chunk->type == CHUNK_SYMBOLS)
			read_symbol(reader, chunk, id);
		else if (chunk->type == CHUNK_PLACES)
			read_place(reader, chunk, id);
		else if (chunk->type == CHUNK_CONTEXTS)
			read_context(reader, chunk, id);
		else if (chunk->type == CHUNK_CALLERS)
			read_caller(reader, chunk, id);
		else
			read_stack(reader, chunk, id, &last_place);
	}
}

static void read_chunk(struct reader *reader, struct chunk *chunk)
{
	reader->finished = chunk->type == CHUNK_END;

	switch (chunk->type) {
	case CHUNK_VERSION:
		reader->version = get_number(chunk);
		break;
	case CHUNK_SYSTEM:
		read_fields(chunk, system_fields, &reader->status.system);
		break;
	case CHUNK_EVENT:
		read_event(reader, chunk);
		break;
	case CHUNK_STATS:
		read_stats(reader, chunk);
		break;
	case CHUNK_IMAGES ... CHUNK_STACKS:
		read_list(reader, chunk);
		break;
	case CHUNK_EPOCHS:
		read_epochs(reader, chunk);
		break;
	case CHUNK_COUNTS:
		read_counts(reader, chunk);
		break;
	default:
		break;
	}
}

/* Whether the totals that the file has given leave room for these COUNTS. */
static bool counts_fit(const struct reader *reader, struct chunk chunk)
{
	u64 promised = profile_stat(&reader->status, "sample_stored"), total = reader->samples;
	u64 samples, weight;

	while (chunk_has_more(&chunk)) {
		get_number(&chunk);
		get_count(&chunk, &samples, &weight);
		total += samples;
	}
	return !promised || total <= promised;
}

/*
 * Totals are written again whether or not they have changed, and lists never are.
 * A steady load can give the same COUNTS twice, so the totals must decide on those.
 */
static void read_repeat(struct reader *reader, const struct chunk *chunk)
{
	if (chunk->type == CHUNK_END)
		reader->finished = true;
	else if (chunk->type == CHUNK_COUNTS && counts_fit(reader, *chunk))
		*array_push(reader->doubtful, reader->nr_doubtful) = *chunk;
	else if (chunk->type >= CHUNK_IMAGES && chunk->type <= CHUNK_COUNTS)
		reader->nr_repeats++;
}

static void read_doubtful(struct reader *reader)
{
	for (u32 i = 0; i < reader->nr_doubtful; i++) {
		if (counts_fit(reader, reader->doubtful[i]))
			read_counts(reader, &reader->doubtful[i]);
		else
			reader->nr_repeats++;
	}
}

static void note_damage(struct reader *reader, size_t start, size_t end)
{
	if (!reader->damaged_bytes)
		reader->first_damage = start;
	reader->damaged_bytes += end - start;
}

/* Returns how many chunks were good. */
static size_t read_chunks(struct reader *reader, const u8 *bytes, size_t size, size_t good_end)
{
	/* Bounds the search for the next chunk in a file that is full of false starts. */
	s64 budget = 4 * (s64)size;
	struct chunk chunk;
	size_t count = 0;

	for (size_t at = good_end; at < size && budget >= 0;) {
		enum chunk_state state = chunk_open(&chunk, bytes + at, size - at);

		if (state == CHUNK_GOOD) {
			size_t end = chunk.end - bytes;

			if (chunk_is_repeat(&reader->seen, &chunk))
				read_repeat(reader, &chunk);
			else
				read_chunk(reader, &chunk);
			note_damage(reader, good_end, chunk.malformed ? end : at);
			good_end = end;
			at = end;
			count++;
			continue;
		}
		if (state == CHUNK_BAD_CHECKSUM)
			budget -= chunk.end - chunk.next;
		at++;
	}
	read_doubtful(reader);

	if (good_end < size && chunk_open(&chunk, bytes + good_end, size - good_end) ==
	    CHUNK_CUT_SHORT)
		reader->cut_short = true;
	else
		note_damage(reader, good_end, size);
	return count;
}

static void report_faults(const struct reader *reader, const char *name, bool live)
{
	u64 promised = profile_stat(&reader->status, "sample_stored");

	if (reader->nr_repeats)
		pr_warn("%s is corrupted: %u of its chunks are repeated, and were counted once", name,
			reader->nr_repeats);

	if (reader->version > RECORDING_VERSION)
		pr_warn("%s is in version %llu of the format, and this oprof knows only version %d: some of it may be left out",
			name, reader->version, RECORDING_VERSION);
	else if (reader->damaged_bytes)
		pr_warn("%s is corrupted: %zu bytes fail their checks, from byte %zu on; %llu samples were saved",
			name, reader->damaged_bytes, reader->first_damage, reader->samples);
	else if (reader->cut_short && !live)
		pr_warn("%s is truncated; %llu samples were saved", name, reader->samples);
	else if (!reader->finished && !live)
		pr_warn("%s is unfinished: it is truncated, or its recorder was killed; it has %llu samples",
			name, reader->samples);
	else if (reader->finished && promised && promised != reader->samples)
		pr_warn("%s should have %llu samples, but has %llu", name, promised, reader->samples);
	else
		return;
	reader->profile->incomplete = true;
}

static bool has_epochs(const u8 *bytes, size_t size)
{
	struct chunk chunk;

	/* Beyond damage there may be some, and then no sample must be counted twice. */
	for (size_t at = RECORDING_MAGIC_SIZE; at < size; at = chunk.end - bytes)
		if (chunk_open(&chunk, bytes + at, size - at) != CHUNK_GOOD ||
		    chunk.type == CHUNK_EPOCHS)
			return true;
	return false;
}

int load_recording(struct profile *profile, const char *name, const u8 *bytes, size_t size,
		   bool live)
{
	struct reader reader = {
		.profile = profile,
		.is_first = !profile->nr_places,
		.is_one_epoch = profile->is_series && !has_epochs(bytes, size),
		/* Every entry takes more than a byte, so no honest file gets this far. */
		.id_limit = min_t(u64, size + CHUNK_PAYLOAD_TARGET, MISSING),
	};
	size_t magic_size = min_t(size_t, size, RECORDING_MAGIC_SIZE);
	bool has_magic = !memcmp(bytes, RECORDING_MAGIC, magic_size);
	int err = 0;

	if (read_chunks(&reader, bytes, size, has_magic ? magic_size : 0))
		report_faults(&reader, name, live);
	else if (!has_magic)
		err = pr_err("%s is not a recording, or is corrupted throughout", name);
	else
		err = pr_err("%s is %s, and nothing in it can be saved", name,
			     reader.damaged_bytes ? "corrupted" : "truncated");
	if (reader.is_one_epoch)
		timeline_append(&profile->timeline, reader.status.system.start_time,
				reader.status.system.start_time + (reader.status.system.duration ?: 1));
	profile_merge_status(profile, &reader.status);
	profile->inputs |= INPUT_RECORDING;

	profile_free(&reader.status);
	seen_chunks_free(&reader.seen);
	free(reader.doubtful);
	free(reader.events.positions);
	free(reader.images.positions);
	free(reader.symbols.positions);
	free(reader.places.positions);
	free(reader.contexts.positions);
	free(reader.stacks.positions);
	free(reader.caller_parents.positions);
	free(reader.caller_places.positions);
	return err;
}
