// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "oprofilefs.h"
#include "stream.h"

#define require(condition) do {						\
	if (!(condition))						\
		errx(EXIT_FAILURE, "bad stream: not %s", #condition);	\
} while (0)

#define IDS (1 << 16)

/* What the records so far have named, by id. */
struct names {
	const struct oprof_event_record *events[IDS];
	const struct oprof_image_record *images[IDS];
	const struct oprof_symbol_record *symbols[IDS];
};

struct stream open_stream(int flags)
{
	struct stream stream = { .fd = open_file("buffer", O_RDONLY | flags) };

	if (stream.fd < 0)
		err(EXIT_FAILURE, "buffer");
	return stream;
}

int drain_stream(struct stream *stream, size_t size)
{
	ssize_t got;

	do {
		if (stream->size + size > stream->capacity) {
			stream->capacity = 2 * (stream->size + size);
			stream->bytes = realloc(stream->bytes, stream->capacity);
			if (!stream->bytes)
				err(EXIT_FAILURE, "realloc");
		}
		got = read(stream->fd, stream->bytes + stream->size, size);
		stream->size += got > 0 ? got : 0;
	} while (got > 0);
	return got ? errno : 0;
}

static const struct oprof_record *record_after(const struct stream *stream,
					       const struct oprof_record *record)
{
	size_t at = record ? (const char *)record - stream->bytes + record->size : 0;

	if (at == stream->size)
		return NULL;
	require(stream->size - at >= sizeof(*record));
	record = (const void *)(stream->bytes + at);
	require(record->size >= sizeof(*record) && record->size % 8 == 0);
	require(record->size <= OPROF_RECORD_MAX && record->size <= stream->size - at);
	require((record->type == OPROF_RECORD_HEADER) == (at == 0));
	return record;
}

const void *next_record(const struct stream *stream, const void *record, unsigned int type)
{
	const struct oprof_record *next = record;

	do {
		next = record_after(stream, next);
	} while (next && next->type != type);
	return next;
}

const struct oprof_image_record *find_image(const struct stream *stream, const char *name)
{
	const struct oprof_image_record *image = NULL;

	do {
		image = next_record(stream, image, OPROF_RECORD_IMAGE);
	} while (image && strcmp(image->name, name));
	return image;
}

static void require_string(const struct oprof_record *record, const char *string)
{
	const char *end = (const char *)record + record->size;

	require(string < end && memchr(string, '\0', end - string));
}

static void learn_name(struct names *names, const struct oprof_record *record)
{
	const struct oprof_symbol_record *symbol = (const void *)record;
	const struct oprof_event_record *event = (const void *)record;
	const struct oprof_image_record *image = (const void *)record;

	switch (record->type) {
	case OPROF_RECORD_EVENT:
		require_string(record, event->name);
		require(event->id < IDS && !event->reserved);
		names->events[event->id] = event;
		break;
	case OPROF_RECORD_IMAGE:
		require_string(record, image->name);
		require(image->build_id_size <= OPROF_BUILD_ID_MAX);
		names->images[image->id] = image;
		break;
	case OPROF_RECORD_SYMBOL:
		require_string(record, symbol->name);
		require(symbol->id && symbol->id < IDS);
		names->symbols[symbol->id] = symbol;
		break;
	default:
		break;
	}
}

static const char *place_of(const struct names *names, __u64 frame)
{
	const struct oprof_image_record *image = names->images[OPROF_FRAME_IMAGE(frame)];
	unsigned int symbol = OPROF_FRAME_SYMBOL(frame);

	require(image);
	if (image->kind == OPROF_IMAGE_UNKNOWN)
		return "[unknown]";
	if (image->kind != OPROF_IMAGE_KERNEL && image->kind != OPROF_IMAGE_MODULE)
		return format("0x%llx", (unsigned long long)OPROF_FRAME_OFFSET(frame));
	if (!symbol)
		return "[unknown]";
	require(symbol < IDS && names->symbols[symbol]);
	return format("%s+0x%x", names->symbols[symbol]->name, OPROF_FRAME_SYMBOL_OFFSET(frame));
}

static struct row row_of(const struct names *names, const struct oprof_sample_key *key,
			 const __u64 *frames)
{
	struct row row = { .command = key->comm, .pid = "-", .tid = "-", .cpu = "-" };

	require(key->depth && names->events[key->event]);
	require(memchr(key->comm, '\0', sizeof(key->comm)));
	for (int i = key->depth - 1; i >= 0; i--)
		row.place = place_of(names, frames[i]);
	row.event = names->events[key->event]->name;
	row.image = names->images[OPROF_FRAME_IMAGE(frames[0])]->name;
	return row;
}

static struct row samples_row(const struct names *names, const struct oprof_samples_record *samples)
{
	struct row row;

	require(samples->record.size == sizeof(*samples) + samples->key.depth * sizeof(__u64));
	require(samples->samples);
	row = row_of(names, &samples->key, samples->frames);
	row.samples = samples->samples;
	row.weight = samples->weight;
	return row;
}

static struct row snapshot_row(const struct names *names,
			       const struct oprof_snapshot_record *snapshot)
{
	struct row row;

	require(snapshot->record.size >=
		sizeof(*snapshot) + snapshot->key.depth * sizeof(__u64) + snapshot->stack_size);
	row = row_of(names, &snapshot->key, snapshot->frames);
	row.samples = 1;
	row.weight = snapshot->weight;
	return row;
}

struct profile *stream_profile(const struct stream *stream)
{
	const struct oprof_header_record *header = next_record(stream, NULL, OPROF_RECORD_HEADER);
	struct row *rows = calloc(stream->size / sizeof(struct oprof_samples_record) + 1,
				  sizeof(*rows));
	struct profile *profile = calloc(1, sizeof(*profile));
	struct names *names = calloc(1, sizeof(*names));
	const struct oprof_record *record;

	if (!rows || !profile || !names)
		err(EXIT_FAILURE, "calloc");
	require(header && header->magic == OPROF_BUFFER_MAGIC);
	require(header->version == OPROF_ABI_VERSION);
	for (record = &header->record; record; record = record_after(stream, record)) {
		if (record->type == OPROF_RECORD_SAMPLES)
			rows[profile->nr_rows++] = samples_row(names, (const void *)record);
		else if (record->type == OPROF_RECORD_SNAPSHOT)
			rows[profile->nr_rows++] = snapshot_row(names, (const void *)record);
		else
			learn_name(names, record);
	}
	profile->rows = rows;
	free(names);
	return profile;
}
