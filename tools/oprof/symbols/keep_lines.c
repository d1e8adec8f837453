// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "symbols/keep_lines.h"
#include "util/alloc.h"
#include "util/errand.h"
#include "util/hash.h"

#define BYTE_ORDER_MARK		"\xef\xbb\xbf"
#define LINES_PER_PROGRESS	1024

struct map_line {
	u64 start, end;
	u32 hash;
	u32 offset : 31;
	u32 is_picked : 1;
};

struct line_reader {
	FILE *file;
	char *text;
	size_t room;
	ssize_t length;
	u32 count;
};

static bool read_line(struct line_reader *reader)
{
	if (++reader->count % LINES_PER_PROGRESS == 0)
		errand_progress();
	reader->length = getline(&reader->text, &reader->room, reader->file);
	return reader->length > 0;
}

/* Fails if the map has been written afresh, as the JVM does on request. */
static bool read_again(struct line_reader *reader, const struct map_line *line)
{
	return !fseeko(reader->file, line->offset, SEEK_SET) && read_line(reader) &&
	       hash_bytes(reader->text, reader->length) == line->hash;
}

/* This may let a bad line through, which whoever reads the copy then skips. */
static void index_line(struct line_picker *picker, const struct line_reader *reader)
{
	char *text = reader->text;
	u64 start, size;

	if (!strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		text += strlen(BYTE_ORDER_MARK);
	start = strtoull(text, &text, 16);
	size = strtoull(text, NULL, 16);
	if (start + size <= start)
		return;
	*array_push(picker->lines, picker->nr_lines) = (struct map_line){
		.start = start,
		.end = start + size,
		.hash = hash_bytes(reader->text, reader->length),
		.offset = picker->indexed,
	};
	picker->has_news = true;
}

static void index_map(struct line_picker *picker, struct line_reader *reader, off_t size,
		      bool is_complete)
{
	if (size < picker->indexed ||
	    (picker->nr_lines && !read_again(reader, &picker->lines[picker->nr_lines - 1])))
		picker_forget_map(picker);
	if (fseeko(reader->file, picker->indexed, SEEK_SET))
		return;

	while (picker->indexed < size && read_line(reader) &&
	       (is_complete || reader->text[reader->length - 1] == '\n')) {
		index_line(picker, reader);
		picker->indexed += reader->length;
	}
}

/* The position of the first wanted address that is not below @address. */
static size_t first_from(const struct line_picker *picker, u64 address)
{
	return count_before(i, picker->nr_wanted, picker->wanted[i] < address);
}

static bool covers(const struct line_picker *picker, const struct map_line *line, size_t position)
{
	return position < picker->nr_wanted && picker->wanted[position] < line->end;
}

/* Every line for an address is picked, so that one with two names is seen to have them. */
static bool pick_lines(struct line_picker *picker, struct line_reader *reader, FILE *out)
{
	for (size_t i = 0; picker->has_news && i < picker->nr_lines; i++) {
		struct map_line *line = &picker->lines[i];

		if (line->is_picked || !covers(picker, line, first_from(picker, line->start)))
			continue;
		if (!read_again(reader, line))
			return false;
		fwrite(reader->text, 1, reader->length, out);
		if (reader->text[reader->length - 1] != '\n')
			fputc('\n', out);
		line->is_picked = true;
	}
	picker->has_news = false;
	return true;
}

void picker_pick(struct line_picker *picker, FILE *map, off_t size, bool is_complete, FILE *out)
{
	struct line_reader reader = { .file = map };

	for (int tries = 0; tries < 2; tries++) {
		/* What stdio has read ahead may be out of date. */
		fflush(map);
		index_map(picker, &reader, size, is_complete);
		if (pick_lines(picker, &reader, out))
			break;
		picker_forget_map(picker);
	}
	free(reader.text);
}

static int ascending(const void *left, const void *right)
{
	const u64 *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

void picker_want(struct line_picker *picker, const u64 *addresses, size_t count)
{
	size_t total = picker->nr_wanted + count;

	if (!count)
		return;
	picker->wanted = xreallocarray(picker->wanted, total, sizeof(*addresses));
	memcpy(picker->wanted + picker->nr_wanted, addresses, count * sizeof(*addresses));
	qsort(picker->wanted, total, sizeof(*addresses), ascending);

	picker->nr_wanted = 1;
	for (size_t i = 1; i < total; i++)
		if (picker->wanted[i] != picker->wanted[picker->nr_wanted - 1])
			picker->wanted[picker->nr_wanted++] = picker->wanted[i];
	picker->has_news = true;
}

void picker_unpick(struct line_picker *picker)
{
	for (size_t i = 0; i < picker->nr_lines; i++)
		picker->lines[i].is_picked = false;
	picker->has_news = true;
}

void picker_restart(struct line_picker *picker)
{
	bool *has_line = xcalloc(picker->nr_wanted, sizeof(*has_line));
	size_t left = 0;

	for (size_t i = 0; i < picker->nr_lines; i++) {
		const struct map_line *line = &picker->lines[i];

		if (!line->is_picked)
			continue;
		for (size_t at = first_from(picker, line->start); covers(picker, line, at); at++)
			has_line[at] = true;
	}
	for (size_t i = 0; i < picker->nr_wanted; i++)
		if (!has_line[i])
			picker->wanted[left++] = picker->wanted[i];
	picker->nr_wanted = left;
	picker_unpick(picker);
	free(has_line);
}

void picker_forget_map(struct line_picker *picker)
{
	free(picker->lines);
	picker->lines = NULL;
	picker->nr_lines = 0;
	picker->indexed = 0;
}

void picker_free(struct line_picker *picker)
{
	free(picker->lines);
	free(picker->wanted);
	*picker = (struct line_picker){};
}
