/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of opreport share. Scripts cut its output up, so the layout is fixed. */
#ifndef OPROF_LEGACY_OPREPORT_H
#define OPROF_LEGACY_OPREPORT_H

#include "legacy/session.h"
#include "model/table.h"

enum sort_key {
	SORT_SAMPLE,
	SORT_APPLICATION,
	SORT_IMAGE,
	SORT_SYMBOL,
	SORT_DEBUG,
	SORT_VMA,
	NR_SORT_KEYS
};

enum merge { MERGE_CPU, MERGE_LIB, MERGE_TID, MERGE_TGID, MERGE_UNIT_MASK, MERGE_ALL };

struct opreport {
	struct legacy_options options;
	bool symbols, details, callgraph;
	bool debug_info, long_filenames, show_address, accumulated;
	bool no_header, reverse, global_percent, mangled, xml;
	bool merges[MERGE_ALL + 1];
	enum sort_key *sort_keys;
	u32 nr_sort_keys;

	FILE *out;
	struct model model;
	/* A column is a count and a share: of an event, a CPU, a thread or a process. */
	u32 *context_columns;
	char **column_titles;
	u32 nr_columns;
	char *column_legend;	/* a line for each, unless they are events */
};

/* With masks merged, an event stands for the first that has the same name. */
u32 opreport_leading_event(const struct opreport *report, u32 event);
void opreport_choose_columns(struct opreport *report, u32 nr_events);
void opreport_fill(struct opreport *report, struct table *table, u32 keys, bool totals);
/* Escaped, so that they have no blanks; to be freed. */
char *opreport_image(const struct opreport *report, u32 image);
char *opreport_application(const struct opreport *report, const struct row *row);
/* Whether any column's share reaches the threshold. */
bool opreport_shows(const struct opreport *report, const struct amount *amounts,
		    const struct amount *sums);

void opreport_print_images(struct opreport *report);
int opreport_print_symbols(struct opreport *report);
/* It chooses its own columns. */
int opreport_print_xml(struct opreport *report);

#endif
