// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "legacy/opreport_listing.h"
#include "util/alloc.h"
#include "util/escape.h"

/* OProfile had one row for all of an image's nameless code. */
static void lump_nameless(struct model *model)
{
	u32 *lumps = xcalloc(model->profile.nr_images, sizeof(*lumps));

	for (u32 i = 0; i < model->profile.nr_places; i++) {
		const struct function *function = model_function(model, model->place_functions[i]);

		if (function->linkage_name)
			continue;
		if (!lumps[function->image])
			lumps[function->image] = model->place_functions[i] + 1;
		model->place_functions[i] = lumps[function->image] - 1;
	}
	free(lumps);
}

static void locate(struct opreport *report, struct entry *entry, u32 place, bool function_start)
{
	struct symbolizer *symbolizer = &report->model.symbolizer;
	u64 offset = report->model.profile.places[place].offset;
	struct source_frame frames[SOURCE_DEPTH_MAX], *frame;
	struct code_location code;
	unsigned int depth;
	char *file;

	if (symbolizer_locate(symbolizer, place, &code)) {
		entry->vma = function_start ? code.function_start : code.address;
		depth = report->debug_info ? source_at(code.binary, entry->vma, frames) : 0;
	} else {
		entry->vma = function_start || offset == PROFILE_NO_OFFSET ? 0 : offset;
		depth = report->debug_info ? symbolizer_source(symbolizer, place, frames) : 0;
	}
	if (!depth)
		return;
	frame = &frames[function_start ? depth - 1 : 0];
	if (!frame->file)
		return;
	file = escape(report->long_filenames ? frame->file : basename(frame->file), " :\\");
	entry->location = xasprintf("%s:%u", file, frame->line);
	free(file);
}

static bool needs_addresses(const struct opreport *report)
{
	for (u32 i = 0; i < report->nr_sort_keys; i++)
		if (report->sort_keys[i] == SORT_VMA)
			return true;
	return report->show_address || report->debug_info;
}

static void describe_function(struct opreport *report, struct entry *entry, const struct row *row)
{
	const struct function *function = model_function(&report->model, row->values[KEY_FUNCTION]);
	const char *name = report->mangled ? function->linkage_name : function->name;

	entry->row = row;
	entry->image = opreport_image(report, row->values[KEY_IMAGE]);
	entry->application = opreport_application(report, row);
	entry->symbol = escape(function->linkage_name ? name : "(no symbols)", "");
	if (function->linkage_name && needs_addresses(report))
		locate(report, entry, function->place, true);
}

static int compare_by(enum sort_key key, const struct entry *a, const struct entry *b,
		      u32 nr_columns)
{
	switch (key) {
	case SORT_SAMPLE:
		return amounts_compare(a->row->self, b->row->self, nr_columns);
	case SORT_APPLICATION:
		return strcmp(a->application, b->application);
	case SORT_IMAGE:
		return strcmp(a->image, b->image);
	case SORT_SYMBOL:
		return strcmp(a->symbol, b->symbol);
	case SORT_DEBUG:
		return strverscmp(a->location ?: "", b->location ?: "");
	default:
		return compare(a->vma, b->vma);
	}
}

static int in_order(const void *left, const void *right, void *data)
{
	const struct listing *listing = data;
	const struct opreport *report = listing->report;
	const struct entry *a = &listing->entries[*(const u32 *)left];
	const struct entry *b = &listing->entries[*(const u32 *)right];
	int order = 0;

	for (u32 i = 0; !order && i < report->nr_sort_keys; i++)
		order = compare_by(report->sort_keys[i], a, b, report->nr_columns);
	for (enum sort_key key = 0; !order && key < NR_SORT_KEYS; key++)
		order = compare_by(key, a, b, report->nr_columns);
	return report->reverse ? -order : order;
}

static void list_functions(struct listing *listing)
{
	struct opreport *report = listing->report;
	const struct table *table = &listing->table;

	listing->entries = xcalloc(table->nr_rows, sizeof(*listing->entries));
	listing->shown = xcalloc(table->nr_rows, sizeof(*listing->shown));
	for (u32 i = 0; i < table->nr_rows; i++) {
		const struct row *row = &table->rows[i];
		const struct amount *amounts = report->callgraph ? row->total : row->self;
		struct entry *entry = &listing->entries[i];

		describe_function(report, entry, row);
		listing->layout.shows_image |= strcmp(entry->image, entry->application) != 0;
		listing->layout.shows_application |=
			strcmp(entry->application, listing->entries->application) != 0;
		if (opreport_shows(report, amounts, table->sums) &&
		    legacy_symbol_wanted(&report->options,
					 model_function(&report->model, row->values[KEY_FUNCTION])))
			listing->shown[listing->nr_shown++] = i;
	}
	qsort_r(listing->shown, listing->nr_shown, sizeof(*listing->shown), in_order, listing);
}

static int compare_functions(const struct row *a, const struct row *b)
{
	return compare(a->values[KEY_FUNCTION], b->values[KEY_FUNCTION]) ?:
	       compare(a->values[KEY_COMM], b->values[KEY_COMM]);
}

static int by_function_and_address(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return compare_functions(a->row, b->row) ?: compare(a->vma, b->vma);
}

static void list_addresses(struct listing *listing)
{
	struct table *table = &listing->address_table;

	opreport_fill(listing->report, table, KEY_BIT(KEY_FUNCTION) | KEY_BIT(KEY_PLACE), false);
	listing->addresses = xcalloc(table->nr_rows, sizeof(*listing->addresses));
	for (u32 i = 0; i < table->nr_rows; i++) {
		listing->addresses[i].row = &table->rows[i];
		locate(listing->report, &listing->addresses[i], table->rows[i].values[KEY_PLACE],
		       false);
	}
	qsort(listing->addresses, table->nr_rows, sizeof(struct entry), by_function_and_address);
}

static int to_function(const void *row, const void *address)
{
	return compare_functions(row, ((const struct entry *)address)->row);
}

const struct entry *opreport_listing_addresses(const struct listing *listing,
					       const struct row *function, u32 *count)
{
	const struct entry *end = listing->addresses + listing->address_table.nr_rows;
	const struct entry *first = bsearch(function, listing->addresses,
					    listing->address_table.nr_rows, sizeof(*first), to_function);

	*count = 0;
	while (first && first > listing->addresses && !to_function(function, first - 1))
		first--;
	while (first && first + *count < end && !to_function(function, first + *count))
		++*count;
	return first;
}

void opreport_listing_init(struct listing *listing, struct opreport *report)
{
	const char *machine = report->model.profile.system.machine ?: "64";

	*listing = (struct listing){
		.report = report,
		.layout = { .report = report, .vma_digits = strstr(machine, "64") ? 16 : 8 },
	};
	lump_nameless(&report->model);
	opreport_fill(report, &listing->table, KEY_BIT(KEY_FUNCTION), report->callgraph);
	list_functions(listing);
	if (report->details)
		list_addresses(listing);
	if (report->callgraph)
		calls_init(&listing->calls, &listing->table);
}

static void free_entries(struct entry *entries, u32 count)
{
	for (u32 i = 0; i < count; i++) {
		free(entries[i].location);
		free(entries[i].image);
		free(entries[i].application);
		free(entries[i].symbol);
	}
	free(entries);
}

void opreport_listing_free(struct listing *listing)
{
	calls_free(&listing->calls);
	free_entries(listing->addresses, listing->address_table.nr_rows);
	free_entries(listing->entries, listing->table.nr_rows);
	free(listing->shown);
	table_free(&listing->address_table);
	table_free(&listing->table);
}
