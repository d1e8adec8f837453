// SPDX-License-Identifier: GPL-2.0
#include "recording/python_lines.h"
#include "util/alloc.h"

/* An entry's first byte, and no other, has the top bit; then a form, and its units less one. */
#define ENTRY_START	0x80
#define ENTRY_FORM(c)	((c) >> 3 & 15)
#define ENTRY_UNITS(c)	(((c) & 7) + 1)
#define DIGIT_MORE	0x40

enum { FORM_NEAR = 10, FORM_NO_COLUMNS = 13, FORM_LONG, FORM_NO_LINE };

struct python_span {
	u32 end;
	u32 line;
};

/* Six bits a byte, lowest first, and the sign in the lowest of all. */
static bool add_change(const u8 *at, const u8 *end, u32 *line)
{
	u32 value = 0;

	for (unsigned int shift = 0; at < end && shift < 32; shift += 6) {
		value |= (u32)(*at % DIGIT_MORE) << shift;
		if (*at++ & DIGIT_MORE)
			continue;
		*line += value & 1 ? -(value >> 1) : value >> 1;
		return true;
	}
	return false;
}

void python_lines_read(struct python_lines *lines, u32 first_line, const u8 *bytes, size_t size)
{
	u32 line = first_line, units = 0;

	python_lines_free(lines);
	for (const u8 *at = bytes; at < bytes + size; at++) {
		unsigned int form = ENTRY_FORM(*at);

		if (!(*at & ENTRY_START))
			continue;
		if (form >= FORM_NEAR && form < FORM_NO_COLUMNS)
			line += form - FORM_NEAR;
		else if ((form == FORM_NO_COLUMNS || form == FORM_LONG) &&
			 !add_change(at + 1, bytes + size, &line))
			return;
		units += ENTRY_UNITS(*at);
		*array_push(lines->spans, lines->count) =
			(struct python_span){ units, form == FORM_NO_LINE ? 0 : line };
	}
}

u32 python_line_at(const struct python_lines *lines, u32 unit)
{
	size_t at = count_before(i, lines->count, lines->spans[i].end <= unit);

	return at < lines->count ? lines->spans[at].line : 0;
}

void python_lines_free(struct python_lines *lines)
{
	free(lines->spans);
	*lines = (struct python_lines){};
}
