/* SPDX-License-Identifier: GPL-2.0 */
/* What the flame graph and the differential page share: page/, and the JSON that it reads. */
#ifndef OPROF_EXPORT_PAGE_H
#define OPROF_EXPORT_PAGE_H

#include "export/stack_set.h"
#include "views/header.h"

/* The files of page/, which the assembler includes. */
extern const char page_html[] __attribute__((__visibility__("hidden")));
extern const char page_style[] __attribute__((__visibility__("hidden")));
extern const char page_script[] __attribute__((__visibility__("hidden")));

/* Between these two, the caller writes the other members of the profile's object. */
void page_begin(const char *title, const struct notes *notes, FILE *out);
void page_end(FILE *out);

/* Adds @event's stacks under their tasks. Returns the node of each, or 0, to be freed. */
u32 *page_add_stacks(struct stack_set *set, struct model *model, u32 event);

/* An event's members up to "columns". */
void page_write_event(const struct profile_event *event, const struct stack_set *set, FILE *out);
/* An array with the node, samples and weight of each node that @slices reach through @nodes. */
void page_write_slices(const struct slice *slices, u32 count, const u32 *nodes, FILE *out);
/* The same for the whole run. */
void page_write_totals(const struct profile *profile, const u32 *nodes, FILE *out);

#endif
