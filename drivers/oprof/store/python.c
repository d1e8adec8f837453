// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "sample/python/batch.h"
#include "store/python.h"

/* In UTF-8, a Latin-1 text can double. */
#define SPELLING_MAX	(2 * 2 * OPROF_PYTHON_TEXT_MAX + 2 + OPROF_PYTHON_LINES_MAX)

/* The kernel's own encoder comes only with CONFIG_NLS, and refuses surrogates. */
static char *put_character(char *to, u32 c)
{
	unsigned int more = (c >= 0x80) + (c >= 0x800) + (c >= 0x10000);

	/* That is how Python keeps a byte of a file's name that it cannot decode. */
	if (!more || (c >= 0xdc80 && c <= 0xdcff)) {
		*to++ = c ?: '?';
		return to;
	}
	*to++ = 0xff80 >> more | (c >> 6 * more & 0x3f >> more);
	while (more--)
		*to++ = 0x80 | (c >> 6 * more & 0x3f);
	return to;
}

static char *put_text(char *to, const u8 *from, struct oprof_python_text text)
{
	unsigned int at;
	__le32 c;

	for (at = 0; at < text.size; at += text.width) {
		c = 0;
		memcpy(&c, from + at, min_t(size_t, text.width, sizeof(c)));
		to = put_character(to, le32_to_cpu(c));
	}
	*to = '\0';
	return to;
}

/* "FILE:NAME", a NUL, and the lines. */
static void spell(char *to, const struct oprof_python_function *function)
{
	const u8 *name = function->bytes + function->file.size;
	char *end;

	to = put_text(to, function->bytes, function->file);
	*to++ = ':';
	end = put_text(to, name, function->name);
	strreplace(to, ':', '.');
	memcpy(end + 1, name + function->name.size, function->lines_size);
}

static void add_symbols(struct oprof_names *names, struct oprof_python_batch *python, int image)
{
	char *spelling = image < 0 ? NULL : kvmalloc(SPELLING_MAX, GFP_KERNEL);
	struct oprof_python_function *function;
	u32 at = 0;

	while (spelling && at < python->used) {
		function = oprof_python_function(python, at + 1);
		spell(spelling, function);
		function->symbol = oprof_symbol_add_python(&names->symbols, image, spelling,
							   function->lines_size,
							   function->first_line);
		at += oprof_python_function_words(function->file.size + function->name.size +
						  function->lines_size);
	}
	kvfree(spelling);
}

/* Return whether all of its Python frames have names. */
static bool name_row(struct oprof_row *row, struct oprof_python_batch *python, int image)
{
	u64 *frame, *end = row->frames + oprof_row_depth(row);
	bool all = true;
	u32 symbol;

	for (frame = row->frames; frame < end; frame++) {
		if (OPROF_FRAME_IMAGE(*frame) != OPROF_ID_PYTHON)
			continue;
		symbol = OPROF_FRAME_SYMBOL(*frame);
		symbol = symbol ? oprof_python_function(python, symbol)->symbol : 0;
		if (symbol)
			*frame = oprof_symbolic_frame(image, symbol,
						      OPROF_FRAME_SYMBOL_OFFSET(*frame));
		else
			*frame = image < 0 ? OPROF_FRAME_UNKNOWN : oprof_frame(image, 0);
		all &= !!symbol;
	}
	return all;
}

/* Afterwards the frames of @batch, which has left its CPU, are as if it had no Python. */
void oprof_python_name_batch(struct oprof_names *names, struct oprof_batch *batch)
{
	struct oprof_row *row;
	int image;

	if (!batch->python->has_frames)
		return;
	image = oprof_label_named(&names->labels, OPROF_IMAGE_PYTHON, "[python]");
	add_symbols(names, batch->python, image);
	for (row = oprof_table_first(&batch->table); row;
	     row = oprof_table_next(&batch->table, row))
		if (!name_row(row, batch->python, image))
			batch->stats[OPROF_STAT_PYTHON_UNNAMED] += row->samples;
}
