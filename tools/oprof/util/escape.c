// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "util/alloc.h"
#include "util/escape.h"

/*
 * The length of the printable character at @text, or 0. mbrtowc() would depend on
 * the locale, and what is written must not.
 */
static size_t printable_length(const char *text)
{
	static const u32 smallest[] = { [2] = 0xa0, [3] = 0x800, [4] = 0x10000 };
	const u8 *bytes = (const u8 *)text;
	size_t length;
	u32 code;

	if (bytes[0] < 0x80)
		return bytes[0] >= ' ' && bytes[0] != 0x7f;
	if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
		return 0;

	length = 2 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
	code = bytes[0] & (0x7f >> length);
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (bytes[i] & 0x3f);
	}
	if (code < smallest[length] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
		return 0;
	return length;
}

/* How many bytes at the start of @text need no escape. */
static size_t plain_length(const char *text, const char *also)
{
	size_t limit = strcspn(text, also), length = 0, step;

	while (length < limit && (step = printable_length(text + length)))
		length += step;
	return length;
}

void fputs_escaped(const char *text, const char *also, FILE *out)
{
	while (*text) {
		text += fwrite(text, 1, plain_length(text, also), out);
		if (*text)
			fprintf(out, "\\%03o", (u8)*text++);
	}
}

char *escape(const char *text, const char *also)
{
	char *escaped = xmalloc(4 * strlen(text) + 1), *end = escaped;

	while (*text) {
		size_t length = plain_length(text, also);

		end = mempcpy(end, text, length);
		text += length;
		if (*text)
			end += snprintf(end, 5, "\\%03o", (u8)*text++);
	}
	*end = '\0';
	return xreallocarray(escaped, end - escaped + 1, 1);
}

void unescape(char *text)
{
	char *out = text;

	while (*text) {
		int byte = 0;

		if (text[0] == '\\' && strspn(text + 1, "01234567") >= 3 && text[1] <= '3')
			byte = (text[1] - '0') << 6 | (text[2] - '0') << 3 | (text[3] - '0');
		*out++ = byte ? (char)byte : *text;
		text += byte ? 4 : 1;
	}
	*out = '\0';
}

void fputs_json(const char *text, FILE *out)
{
	fputc('"', out);
	while (*text) {
		u8 byte;

		text += fwrite(text, 1, plain_length(text, "\"\\<"), out);
		byte = *text;
		if (!byte)
			break;
		if (byte == '"' || byte == '\\')
			fprintf(out, "\\%c", byte);
		else if (byte < 0x80)
			fprintf(out, "\\u%04x", byte);
		else
			fprintf(out, "\\\\%03o", byte);
		text++;
	}
	fputc('"', out);
}

char *format_hex(char *hex, const u8 *bytes, size_t size)
{
	hex[0] = '\0';
	for (size_t i = 0; i < size; i++)
		snprintf(hex + 2 * i, 3, "%02x", bytes[i]);
	return hex;
}
