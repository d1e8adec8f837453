/* SPDX-License-Identifier: GPL-2.0 */
/* Annotated source and assembly, laid out as OProfile's opannotate did. */
#ifndef OPROF_ANNOTATE_LEGACY_LAYOUT_H
#define OPROF_ANNOTATE_LEGACY_LAYOUT_H

#include "annotate/listing.h"

/* The subjects have been located, and added to the listing. */
struct legacy_layout {
	struct listing listing;
	struct subject **subjects;
	u32 nr_subjects;
	u32 *events;	/* those that get a column */
	u32 nr_events;
};

/* The comment that gives a file's samples. */
void legacy_print_total(const struct legacy_layout *layout, const struct source_file *file,
			FILE *out);
/* The whole of a file that has been read. */
void legacy_print_source(const struct legacy_layout *layout, const struct source_file *file,
			 FILE *out);
/* A disassembled subject; @with_source puts each source line before its instructions. */
void legacy_print_assembly(struct legacy_layout *layout, const struct subject *subject,
			   bool with_source, FILE *out);

#endif
