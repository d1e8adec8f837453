/* SPDX-License-Identifier: GPL-2.0 */
/* The layout of one line of opreport's symbol tables. */
#ifndef OPROF_LEGACY_OPREPORT_LINES_H
#define OPROF_LEGACY_OPREPORT_LINES_H

#include "legacy/opreport.h"

/* A function or an address. The names are escaped, and an address has none. */
struct entry {
	const struct row *row;
	u64 vma;
	char *location;
	char *image;
	char *application;
	char *symbol;
};

struct layout {
	const struct opreport *report;
	bool shows_image, shows_application;
	int vma_digits;
};

/**
 * struct figures - the numbers of a line, each by column
 * @amounts: its samples
 * @whole: what they are a share of
 * @running: the sums so far in its list, which printing adds to; or NULL
 */
struct figures {
	const struct amount *amounts;
	const struct amount *whole;
	u64 *running;
};

void print_table_heading(const struct layout *layout);
void print_entry(const struct layout *layout, const char *indent, const struct entry *entry,
		 const char *suffix, struct figures figures);

#endif
