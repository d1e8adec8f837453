// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "recording/chunk.h"
#include "recording/fields.h"
#include "recording/writer.h"
#include "util/alloc.h"
#include "util/file.h"

/* A file smaller than this is not worth rewriting as it grows, and is quickly done at its end. */
#define STALE_ALLOWANCE	65536
/* A longer epoch goes on in another entry, which may be in another chunk. */
#define SLICES_PER_ENTRY 1024

/* Stacks share their outer frames: a caller is a place and whoever called that. */
struct caller {
	u32 parent;	/* a position plus one; 0 for the outermost */
	u32 place;
};

/* How much of each of the profile's arrays the file has. */
struct progress {
	u32 images, symbols, places, contexts, callers, stacks, epochs;
	u32 coarsenings;	/* those of the timeline, when it was written */
	u64 bytes;
	u64 stale_bytes;	/* what a rewrite would save */
};

struct writer {
	const struct profile *profile;
	int dir;
	int fd;
	struct progress written;
	bool is_torn;			/* an append failed, so only a rewrite will do */
	struct chunk_buffer out;
	struct chunk_buffer counts;	/* for stacks that the file already has */
	struct caller *callers;
	u32 nr_callers;
	struct hash_index caller_index;
};

static void put_pair(struct chunk_buffer *out, const char *name, u64 value)
{
	char digits[24];

	snprintf(digits, sizeof(digits), "%llu", value);
	put_string(out, name);
	put_string(out, digits);
}

static void put_fields(struct chunk_buffer *out, const struct field *field, const void *object)
{
	for (; field->name; field++) {
		if (field->type != FIELD_TEXT) {
			if (*field_number(field, object))
				put_pair(out, field->name, *field_number(field, object));
		} else if (*field_text(field, object)) {
			put_string(out, field->name);
			put_string(out, *field_text(field, object));
		}
	}
}

static void put_status(struct chunk_buffer *out, const struct profile *profile)
{
	chunk_begin(out, CHUNK_SYSTEM);
	put_fields(out, system_fields, &profile->system);

	for (u32 i = 0; i < profile->nr_events; i++) {
		chunk_begin(out, CHUNK_EVENT);
		put_number(out, i);
		put_fields(out, event_fields, &profile->events[i]);
	}

	chunk_begin(out, CHUNK_STATS);
	for (u32 i = 0; i < profile->nr_stats; i++)
		put_pair(out, profile->stats[i].name, profile->stats[i].value);
	chunk_end(out);
}

/* Make way for entry @id of a list. */
static void next_entry(struct chunk_buffer *out, enum chunk_type type, u32 id)
{
	if (chunk_has_room(out))
		return;
	chunk_begin(out, type);
	put_number(out, id);
}

/* Start a chunk at entry @id. Returns a cursor that is good for all of it. */
static u8 *begin_long_list(struct chunk_buffer *out, enum chunk_type type, u32 id)
{
	chunk_begin(out, type);
	put_number(out, id);
	chunk_reserve(out, CHUNK_PAYLOAD_TARGET + CURSOR_ROOM);
	return cursor_open(out);
}

static void put_images(struct chunk_buffer *out, const struct profile *profile, u32 *id)
{
	for (; *id < profile->nr_images; ++*id) {
		const struct profile_image *image = &profile->images[*id];

		next_entry(out, CHUNK_IMAGES, *id);
		put_string(out, image->name);
		put_number(out, image->kind);
		put_number(out, image->file_size);
		put_number(out, zigzag(image->mtime_sec));
		put_number(out, image->mtime_nsec);
		put_number(out, image->pid);
		put_number(out, image->ns_pid);
		put_number(out, image->build_id_size);
		put_bytes(out, image->build_id, image->build_id_size);
	}
	chunk_end(out);
}

static void put_symbols(struct chunk_buffer *out, const struct profile *profile, u32 *id)
{
	for (; *id < profile->nr_symbols; ++*id) {
		next_entry(out, CHUNK_SYMBOLS, *id);
		put_string(out, profile->symbols[*id].name);
		put_number(out, profile->symbols[*id].length);
	}
	chunk_end(out);
}

static void put_places(struct chunk_buffer *out, const struct profile *profile, u32 *id)
{
	const struct profile_place *place = profile->places + *id;
	const struct profile_place *end = profile->places + profile->nr_places;

	while (place < end) {
		u8 *cursor = begin_long_list(out, CHUNK_PLACES, place - profile->places);

		for (const u8 *full = cursor + CHUNK_PAYLOAD_TARGET; place < end && cursor < full;
		     place++) {
			bool has_symbol = place->symbol != PROFILE_NO_SYMBOL;

			cursor = encode_number(cursor, (u64)place->image << 1 | has_symbol);
			if (has_symbol)
				cursor = encode_number(cursor, place->symbol);
			cursor = encode_number(cursor, place->offset + 1);
		}
		cursor_close(out, cursor);
	}
	*id = profile->nr_places;
	chunk_end(out);
}

static void put_contexts(struct chunk_buffer *out, const struct profile *profile, u32 *id)
{
	for (; *id < profile->nr_contexts; ++*id) {
		const struct profile_context *context = &profile->contexts[*id];

		next_entry(out, CHUNK_CONTEXTS, *id);
		put_string(out, context->comm);
		put_number(out, context->event);
		put_number(out, context->flags);
		put_number(out, context->flags & OPROF_SAMPLE_CPU ? context->cpu : context->cgroup);
		put_number(out, context->pid);
		put_number(out, context->tid);
	}
	chunk_end(out);
}

static u32 add_caller(struct writer *writer, u32 parent, u32 place)
{
	u32 hash = hash_mix(parent, place);

	hash_for_each_match(&writer->caller_index, hash, i)
		if (writer->callers[i].parent == parent && writer->callers[i].place == place)
			return i + 1;
	hash_add(&writer->caller_index, hash, writer->nr_callers);
	*array_push(writer->callers, writer->nr_callers) = (struct caller){ parent, place };
	return writer->nr_callers;
}

/* The caller of the stack's innermost frame, as a position plus one. */
static u32 add_callers(struct writer *writer, const struct profile_stack *stack)
{
	const u32 *frames = profile_frames(writer->profile, stack);
	u32 caller = 0;

	for (u32 i = stack->depth - 1; i > 0; i--)
		caller = add_caller(writer, caller, frames[i]);
	return caller;
}

static void put_callers(struct writer *writer, u32 *id)
{
	struct chunk_buffer *out = &writer->out;

	for (; *id < writer->nr_callers; ++*id) {
		const struct caller *caller = &writer->callers[*id];

		next_entry(out, CHUNK_CALLERS, *id);
		put_number(out, caller->parent ? *id + 1 - caller->parent : 0);
		put_number(out, caller->place);
	}
	chunk_end(out);
}

/* One chunk, from stack @id on. Returns the stack after its last. */
static u32 put_some_stacks(struct writer *writer, u32 id, const u32 **callers)
{
	const struct profile *profile = writer->profile;
	const struct profile_stack *stack = profile->stacks + id;
	const struct profile_stack *end = profile->stacks + profile->nr_stacks;
	u8 *cursor = begin_long_list(&writer->out, CHUNK_STACKS, id);
	const u32 *frames = profile->frames;
	s64 last_place = 0;
	u64 period = 0;

	for (const u8 *full = cursor + CHUNK_PAYLOAD_TARGET; stack < end && cursor < full; stack++) {
		s64 place = frames[stack->first_frame];
		bool has_caller = stack->depth > 1;

		cursor = encode_number(cursor, (u64)stack->context << 1 | has_caller);
		if (has_caller)
			cursor = encode_number(cursor, *(*callers)++ - 1);
		cursor = encode_number(cursor, zigzag(place - last_place));
		cursor = encode_count(cursor, &period, stack->samples, stack->weight);
		last_place = place;
	}
	cursor_close(&writer->out, cursor);
	chunk_end(&writer->out);
	return stack - profile->stacks;
}

static void put_stacks(struct writer *writer, struct progress *written)
{
	const struct profile *profile = writer->profile;
	bool is_flat = profile->nr_frames == profile->nr_stacks;
	u32 count = is_flat ? 0 : profile->nr_stacks - written->stacks;
	u32 *callers = xcalloc(count, sizeof(*callers)), nr_callers = 0;
	const u32 *next_caller = callers;

	for (u32 i = written->stacks; i < written->stacks + count; i++)
		if (profile->stacks[i].depth > 1)
			callers[nr_callers++] = add_callers(writer, &profile->stacks[i]);
	put_callers(writer, &written->callers);

	while (written->stacks < profile->nr_stacks)
		written->stacks = put_some_stacks(writer, written->stacks, &next_caller);
	free(callers);
}

/* @clock is where the chunk's last epoch ended. */
static void put_epoch(struct chunk_buffer *out, const struct epoch *epoch, u64 *clock)
{
	u32 next = 0;

	do {
		u32 end = min(epoch->nr_slices, next + SLICES_PER_ENTRY);
		s64 last_stack = 0;

		if (!chunk_has_room(out)) {
			chunk_begin(out, CHUNK_EPOCHS);
			put_number(out, EPOCHS_VERSION);
			*clock = 0;
		}
		put_number(out, zigzag((s64)(epoch->start - *clock)));
		put_number(out, epoch->end - epoch->start);
		put_number(out, end - next);
		*clock = epoch->end;
		for (; next < end; next++) {
			const struct slice *slice = &epoch->slices[next];
			u8 *cursor = encode_number(cursor_open(out), zigzag(slice->stack - last_stack));

			cursor_close(out, encode_count(cursor, &out->period, slice->samples,
						       slice->weight));
			last_stack = slice->stack;
		}
	} while (next < epoch->nr_slices);
}

static void put_epochs(struct chunk_buffer *out, const struct timeline *timeline,
		       struct progress *written)
{
	u64 clock = 0;

	if (!written->epochs)
		written->coarsenings = timeline->coarsenings;
	/* Merged epochs must wait for a rewrite, or their samples would be there twice. */
	while (written->coarsenings == timeline->coarsenings && written->epochs < timeline->nr_final)
		put_epoch(out, &timeline->epochs[written->epochs++], &clock);
	chunk_end(out);
}

static void put_news(struct writer *writer, struct progress *written, bool finished)
{
	struct chunk_buffer *out = &writer->out;

	put_images(out, writer->profile, &written->images);
	put_symbols(out, writer->profile, &written->symbols);
	put_places(out, writer->profile, &written->places);
	put_contexts(out, writer->profile, &written->contexts);
	put_stacks(writer, written);
	put_epochs(out, &writer->profile->timeline, written);
	if (finished) {
		chunk_begin(out, CHUNK_END);
		chunk_end(out);
	}
}

void writer_count(struct writer *writer, u32 stack, u64 samples, u64 weight)
{
	struct chunk_buffer *out = &writer->counts;
	u8 *cursor;

	if (stack >= writer->written.stacks || writer->is_torn)
		return;
	if (!chunk_has_room(out))
		chunk_begin(out, CHUNK_COUNTS);
	cursor = encode_number(cursor_open(out), stack);
	cursor_close(out, encode_count(cursor, &out->period, samples, weight));
}

static int write_out(struct writer *writer, int fd, struct progress *written)
{
	size_t size = writer->out.size;

	writer->out.size = 0;
	written->bytes += size;
	return write_all(fd, writer->out.bytes, size);
}

static int create_file(int dir)
{
	struct stat owner;
	int fd;

	unlinkat(dir, RECORDING_NEW_FILE, 0);
	fd = openat(dir, RECORDING_NEW_FILE, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	/* Not every filesystem has owners, and the recording is good without one. */
	if (fd >= 0 && !fstat(dir, &owner) && fchown(fd, owner.st_uid, owner.st_gid))
		errno = 0;
	return fd;
}

static int rewrite(struct writer *writer, bool finished)
{
	struct chunk_buffer *out = &writer->out;
	struct progress written = {};
	int fd = create_file(writer->dir);

	if (fd < 0)
		return -1;

	put_bytes(out, RECORDING_MAGIC, RECORDING_MAGIC_SIZE);
	chunk_begin(out, CHUNK_VERSION);
	put_number(out, RECORDING_VERSION);
	put_status(out, writer->profile);
	put_news(writer, &written, finished);

	if (write_out(writer, fd, &written) || (written.stacks && fdatasync(fd)) ||
	    renameat(writer->dir, RECORDING_NEW_FILE, writer->dir, RECORDING_FILE)) {
		int cause = errno;

		close(fd);
		unlinkat(writer->dir, RECORDING_NEW_FILE, 0);
		errno = cause;
		return -1;
	}
	if (finished && writer->profile->system.serial)
		fsync(writer->dir);
	if (writer->fd >= 0)
		close(writer->fd);
	writer->fd = fd;
	writer->written = written;
	writer->is_torn = false;
	writer->counts.size = 0;
	return 0;
}

static int append(struct writer *writer, bool finished)
{
	struct chunk_buffer *out = &writer->out;

	put_status(out, writer->profile);
	if (writer->counts.size)
		put_bytes(out, writer->counts.bytes, writer->counts.size);
	writer->counts.size = 0;
	writer->written.stale_bytes += out->size;
	put_news(writer, &writer->written, finished);
	writer->is_torn = write_out(writer, writer->fd, &writer->written);
	return writer->is_torn ? -1 : 0;
}

static bool worth_rewriting(const struct writer *writer, bool finished)
{
	u64 live = writer->written.bytes - writer->written.stale_bytes;
	u64 stale = writer->written.stale_bytes + writer->counts.size;

	if (writer->written.coarsenings != writer->profile->timeline.coarsenings)
		return true;
	/* One of a series is to survive a power cut, and to have its duration at its start. */
	if (finished)
		return !writer->written.stacks || live < STALE_ALLOWANCE || stale > live / 2 ||
		       writer->profile->system.serial;
	return stale > 4 * live + STALE_ALLOWANCE;
}

static int update(struct writer *writer, bool finished)
{
	chunk_end(&writer->counts);
	if (writer->is_torn)
		return rewrite(writer, finished);
	/* Where there is no room for a second copy, there may still be for the news. */
	if (worth_rewriting(writer, finished) && !rewrite(writer, finished))
		return 0;
	return append(writer, finished);
}

int writer_flush(struct writer *writer)
{
	return update(writer, false);
}

int writer_finish(struct writer *writer)
{
	return update(writer, true);
}

struct writer *writer_open(int dir, const struct profile *profile)
{
	struct writer *writer = xcalloc(1, sizeof(*writer));

	writer->profile = profile;
	writer->dir = dir;
	writer->fd = -1;
	/* An earlier recording that is to be extended stays complete until it is. */
	if (rewrite(writer, profile->nr_stacks > 0)) {
		writer_free(writer);
		return NULL;
	}
	return writer;
}

void writer_free(struct writer *writer)
{
	if (!writer)
		return;
	if (writer->fd >= 0)
		close(writer->fd);
	free(writer->out.bytes);
	free(writer->counts.bytes);
	free(writer->callers);
	hash_free(&writer->caller_index);
	free(writer);
}
