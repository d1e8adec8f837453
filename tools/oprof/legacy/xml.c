// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "legacy/xml.h"
#include "util/error.h"
#include "util/escape.h"

void xml_part_open(struct xml_part *part)
{
	part->out = open_memstream(&part->text, &part->size);
	if (!part->out)
		die("out of memory");
}

void xml_part_close(struct xml_part *part, FILE *out)
{
	if (fclose(part->out))
		die("out of memory");
	if (out)
		fwrite(part->text, 1, part->size, out);
	free(part->text);
}

/* U+FFFE and U+FFFF are UTF-8, but not XML. */
static bool is_noncharacter(const char *text)
{
	return !strncmp(text, "\xef\xbf\xbe", 3) || !strncmp(text, "\xef\xbf\xbf", 3);
}

void xml_attribute(const char *name, const char *value, FILE *out)
{
	char *text;

	if (!value)
		return;
	text = escape(value, "");
	fprintf(out, " %s=\"", name);
	for (const char *next = text; *next; next++) {
		if (is_noncharacter(next)) {
			next += 2;
			fprintf(out, "\\357\\277\\%03o", (u8)*next);
		} else if (strchr("<>&\"", *next)) {
			fprintf(out, "&#%d;", *next);
		} else {
			fputc(*next, out);
		}
	}
	fputc('"', out);
	free(text);
}
