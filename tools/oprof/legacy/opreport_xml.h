/* SPDX-License-Identifier: GPL-2.0 */
/* What the outline of opreport's XML and its functions share. */
#ifndef OPROF_LEGACY_OPREPORT_XML_H
#define OPROF_LEGACY_OPREPORT_XML_H

#include "legacy/opreport_listing.h"
#include "legacy/xml.h"

/* The two tables come last, but are written along with the functions that they describe. */
struct document {
	struct opreport *report;
	struct xml_part body, symbols, details;
	u32 first_id;		/* of the next listing's functions */
	bool has_details;
};

/* A column is one of the XML's classes. */
void xml_counts(const struct opreport *report, const struct amount *amounts, FILE *out);
/* As <binary> elements, or else as a thread's <module> elements. */
void xml_functions(struct document *document, const struct listing *listing, bool by_application);

#endif
