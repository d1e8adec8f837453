// SPDX-License-Identifier: GPL-2.0
/* opreport -l, -d and -c: functions, with their addresses or with their callers and callees. */
#include "legacy/opreport_listing.h"
#include "util/alloc.h"
#include "util/error.h"

#define INDENT	"  "
#define RULE	"-------------------------------------------------------------------------------\n"

static void print_addresses(const struct listing *listing, const struct row *function)
{
	const struct opreport *report = listing->report;
	u32 count;
	const struct entry *addresses = opreport_listing_addresses(listing, function, &count);
	struct figures figures = {
		.whole = report->global_percent ? listing->table.sums : function->self,
		.running = xcalloc(report->nr_columns, sizeof(u64)),
	};

	for (u32 i = 0; i < count; i++) {
		figures.amounts = addresses[i].row->self;
		print_entry(&listing->layout, INDENT, &addresses[i], "", figures);
	}
	free(figures.running);
}

/* A line above or below a function in the call graph. */
struct neighbour {
	const struct entry *entry;
	const struct amount *amounts;
	const char *suffix;
};

static void print_neighbours(const struct listing *listing, u32 row, enum side side)
{
	const struct opreport *report = listing->report;
	const struct entry *entry = &listing->entries[row];
	struct amount *sums = xcalloc(report->nr_columns, sizeof(*sums));
	bool owes_self = side == CALLEE;
	struct neighbour *heaviest = NULL, self = { entry, entry->row->self, " [self]" };
	u32 count = 0;

	for_each_call(call, &listing->calls, row, side) {
		if (owes_self &&
		    amounts_compare(self.amounts, call->amounts, report->nr_columns) <= 0) {
			*array_push(heaviest, count) = self;
			owes_self = false;
		}
		*array_push(heaviest, count) =
			(struct neighbour){ &listing->entries[call->rows[side]], call->amounts, "" };
	}
	if (owes_self)
		*array_push(heaviest, count) = self;

	for (u32 i = 0; i < count; i++)
		for (u32 column = 0; column < report->nr_columns; column++)
			sums[column].samples += heaviest[i].amounts[column].samples;
	for (u32 i = 0; i < count; i++) {
		const struct neighbour *next = &heaviest[side == CALLEE ? i : count - 1 - i];

		print_entry(&listing->layout, INDENT, next->entry, next->suffix, (struct figures){
			next->amounts, report->global_percent ? listing->table.sums : sums, NULL });
	}
	free(heaviest);
	free(sums);
}

static void print_listing(const struct listing *listing)
{
	const struct opreport *report = listing->report;
	u64 *running = xcalloc(report->nr_columns, sizeof(*running));

	print_table_heading(&listing->layout);
	if (report->callgraph)
		fputs(RULE, report->out);
	for (u32 i = 0; i < listing->nr_shown; i++) {
		u32 row = listing->shown[i];
		const struct entry *entry = &listing->entries[row];

		if (report->callgraph)
			print_neighbours(listing, row, CALLER);
		print_entry(&listing->layout, "", entry, "",
			    (struct figures){ entry->row->self, listing->table.sums, running });
		if (report->details)
			print_addresses(listing, entry->row);
		if (report->callgraph) {
			print_neighbours(listing, row, CALLEE);
			fputs(RULE, report->out);
		}
	}
	free(running);
}

int opreport_print_symbols(struct opreport *report)
{
	struct listing listing;
	int err = 0;

	opreport_listing_init(&listing, report);
	if (listing.nr_shown)
		print_listing(&listing);
	else
		err = pr_err(NOTHING_LISTED);
	opreport_listing_free(&listing);
	return err;
}
