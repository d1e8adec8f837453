/* SPDX-License-Identifier: GPL-2.0 */
/* The functions that opreport shows as text or XML, with their addresses and calls. */
#ifndef OPROF_LEGACY_OPREPORT_LISTING_H
#define OPROF_LEGACY_OPREPORT_LISTING_H

#include "legacy/opreport_lines.h"
#include "model/calls.h"

#define NOTHING_LISTED "no function passes the threshold and the symbol filters"

struct listing {
	struct opreport *report;
	struct layout layout;
	struct table table;
	struct entry *entries;		/* by row */
	u32 *shown;			/* rows, in order */
	u32 nr_shown;
	struct entry *addresses;	/* by function, and then by address */
	struct table address_table;
	struct calls calls;
};

/* Of the contexts that have a column in @report. */
void opreport_listing_init(struct listing *listing, struct opreport *report);
void opreport_listing_free(struct listing *listing);
/* With --details: a function's addresses, in order. */
const struct entry *opreport_listing_addresses(const struct listing *listing,
					       const struct row *function, u32 *count);

#endif
