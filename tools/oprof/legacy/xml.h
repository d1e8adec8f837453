/* SPDX-License-Identifier: GPL-2.0 */
/* Pieces of XML. */
#ifndef OPROF_LEGACY_XML_H
#define OPROF_LEGACY_XML_H

#include <stdio.h>

/* A part of a document that is written before its turn. It must not be moved. */
struct xml_part {
	FILE *out;
	char *text;
	size_t size;
};

void xml_part_open(struct xml_part *part);
/* Frees it. @out may be NULL, to drop it. */
void xml_part_close(struct xml_part *part, FILE *out);

/* Nothing for a NULL @value. Bytes that XML cannot hold become "\ooo". */
void xml_attribute(const char *name, const char *value, FILE *out);

#endif
