// SPDX-License-Identifier: GPL-2.0
/* opreport --xml: binaries, modules and symbols, and the two tables that symbols refer to. */
#include <string.h>

#include "legacy/opreport_xml.h"
#include "util/alloc.h"
#include "util/escape.h"

#define HIDDEN UINT32_MAX

struct function_list {
	struct document *document;
	const struct listing *listing;
	bool by_application;
	u32 *rows;		/* all, with each binary's and module's together */
	u32 *ranks;		/* by row: its place among those shown, or HIDDEN */
	FILE *out;
};

void xml_counts(const struct opreport *report, const struct amount *amounts, FILE *out)
{
	bool any = false;

	if (report->nr_columns == 1) {
		fprintf(out, "<count>%llu</count>\n", amounts->samples);
		return;
	}
	/* Classes without samples are left out, but the schema asks for one. */
	for (u32 i = 0; i < report->nr_columns; i++) {
		if (!amounts[i].samples && (any || i < report->nr_columns - 1))
			continue;
		fprintf(out, "<count class=\"c%u\">%llu</count>\n", i, amounts[i].samples);
		any = true;
	}
}

/* An entry's names are escaped for the columns of the text. */
static void put_name(const char *attribute, const char *escaped, size_t length, FILE *out)
{
	char *name = xstrndup(escaped, length);

	unescape(name);
	xml_attribute(attribute, name, out);
	free(name);
}

/* The file is left out if it is that of @function, which may be NULL. */
static void put_location(const struct entry *entry, const struct entry *function, FILE *out)
{
	size_t length;

	if (!entry->location)
		return;
	length = strcspn(entry->location, ":");
	if (!function || strncmp(entry->location, function->location ?: "", length + 1) != 0)
		put_name("file", entry->location, length, out);
	xml_attribute("line", entry->location + length + 1, out);
}

static void open_image(const struct function_list *list, const char *element, const char *name,
		       const struct amount *amounts)
{
	fprintf(list->out, "<%s", element);
	put_name("name", name, strlen(name), list->out);
	fputs(">\n", list->out);
	xml_counts(list->listing->report, amounts, list->out);
}

static u32 id_of(const struct function_list *list, u32 row)
{
	return list->document->first_id + row;
}

static void describe_symbol(const struct function_list *list, u32 row)
{
	const struct entry *entry = &list->listing->entries[row];
	FILE *out = list->document->symbols.out;

	fprintf(out, "<symboldata id=\"%u\"", id_of(list, row));
	xml_attribute("name", entry->symbol, out);
	put_location(entry, NULL, out);
	if (list->listing->report->show_address)
		fprintf(out, " startingaddr=\"%0*llx\"", list->listing->layout.vma_digits, entry->vma);
	fputs("/>\n", out);
}

/* Returns how many addresses it has. */
static u32 describe_addresses(const struct function_list *list, u32 row)
{
	const struct entry *function = &list->listing->entries[row];
	FILE *out = list->document->details.out;
	u32 count;
	const struct entry *addresses = opreport_listing_addresses(list->listing, function->row, &count);

	if (!count)
		return 0;
	list->document->has_details = true;
	fprintf(out, "<symboldetails id=\"%u\">\n", id_of(list, row));
	for (u32 i = 0; i < count; i++) {
		u64 offset = addresses[i].vma - function->vma;

		/* The schema takes whole bytes. */
		fprintf(out, "<detaildata id=\"%u\" vmaoffset=\"%s%llx\"", i,
			snprintf(NULL, 0, "%llx", offset) % 2 ? "0" : "", offset);
		put_location(&addresses[i], function, out);
		fputs(">\n", out);
		xml_counts(list->listing->report, addresses[i].row->self, out);
		fputs("</detaildata>\n", out);
	}
	fputs("</symboldetails>\n", out);
	return count;
}

static void put_neighbour(const struct function_list *list, u32 row, const struct amount *amounts,
			  bool is_self)
{
	open_image(list, "module", list->listing->entries[row].image, amounts);
	fprintf(list->out, "<symbol idref=\"%u\"%s>\n", id_of(list, row),
		is_self ? " self=\"true\"" : "");
	xml_counts(list->listing->report, amounts, list->out);
	fputs("</symbol>\n</module>\n", list->out);
}

static void put_calls(const struct function_list *list, u32 row)
{
	const struct listing *listing = list->listing;

	fputs("<callers>\n", list->out);
	for_each_call(call, &listing->calls, row, CALLER)
		put_neighbour(list, call->rows[CALLER], call->amounts, false);
	fputs("</callers>\n<callees>\n", list->out);
	for_each_call(call, &listing->calls, row, CALLEE)
		put_neighbour(list, call->rows[CALLEE], call->amounts, false);
	put_neighbour(list, row, listing->entries[row].row->self, true);
	fputs("</callees>\n", list->out);
}

static void put_symbol(const struct function_list *list, u32 row)
{
	const struct opreport *report = list->listing->report;
	u32 nr_addresses = report->details ? describe_addresses(list, row) : 0;

	fprintf(list->out, "<symbol idref=\"%u\"", id_of(list, row));
	if (nr_addresses)
		fprintf(list->out, " detaillo=\"0\" detailhi=\"%u\"", nr_addresses - 1);
	fputs(">\n", list->out);
	xml_counts(report, list->listing->entries[row].row->self, list->out);
	if (report->callgraph)
		put_calls(list, row);
	fputs("</symbol>\n", list->out);
}

static const struct entry *entry_at(const struct function_list *list, u32 position)
{
	return &list->listing->entries[list->rows[position]];
}

static bool is_module(const struct function_list *list, const struct entry *entry)
{
	return !list->by_application || strcmp(entry->image, entry->application) != 0;
}

static int compare_binaries(const struct function_list *list, const struct entry *a,
			    const struct entry *b)
{
	return list->by_application ? strcmp(a->application, b->application) : 0;
}

/* A binary's own symbols come before its modules. */
static int compare_images(const struct function_list *list, const struct entry *a,
			  const struct entry *b)
{
	return compare_binaries(list, a, b) ?: compare(is_module(list, a), is_module(list, b)) ?:
	       strcmp(a->image, b->image);
}

static int in_order(const void *left, const void *right, void *data)
{
	const struct function_list *list = data;
	u32 a = *(const u32 *)left, b = *(const u32 *)right;

	return compare_images(list, &list->listing->entries[a], &list->listing->entries[b]) ?:
	       compare(list->ranks[a], list->ranks[b]);
}

/* The rows of one binary or image. Its samples include those of its hidden rows. */
struct group {
	u32 end;
	bool is_shown;
	struct amount *sums;
};

static struct group find_group(const struct function_list *list, u32 start, bool whole_binary)
{
	const struct table *table = &list->listing->table;
	struct group group = { start, false, xcalloc(table->nr_columns, sizeof(*group.sums)) };

	for (; group.end < table->nr_rows; group.end++) {
		const struct entry *first = entry_at(list, start), *entry = entry_at(list, group.end);

		if (whole_binary ? compare_binaries(list, first, entry) :
				   compare_images(list, first, entry))
			break;
		group.is_shown |= list->ranks[list->rows[group.end]] != HIDDEN;
		for (u32 i = 0; i < table->nr_columns; i++)
			group.sums[i].samples += entry->row->self[i].samples;
	}
	return group;
}

/* This and the next return where their rows end. */
static u32 put_image(const struct function_list *list, u32 start)
{
	struct group group = find_group(list, start, false);
	bool has_element = group.is_shown && is_module(list, entry_at(list, start));

	if (has_element)
		open_image(list, "module", entry_at(list, start)->image, group.sums);
	for (u32 i = start; i < group.end; i++)
		if (list->ranks[list->rows[i]] != HIDDEN)
			put_symbol(list, list->rows[i]);
	if (has_element)
		fputs("</module>\n", list->out);
	free(group.sums);
	return group.end;
}

static u32 put_binary(const struct function_list *list, u32 start)
{
	struct group group = find_group(list, start, true);

	if (group.is_shown) {
		open_image(list, "binary", entry_at(list, start)->application, group.sums);
		while (start < group.end)
			start = put_image(list, start);
		fputs("</binary>\n", list->out);
	}
	free(group.sums);
	return group.end;
}

void xml_functions(struct document *document, const struct listing *listing, bool by_application)
{
	u32 nr_rows = listing->table.nr_rows;
	struct function_list list = {
		.document = document,
		.listing = listing,
		.by_application = by_application,
		.rows = xcalloc(nr_rows, sizeof(*list.rows)),
		.ranks = xcalloc(nr_rows, sizeof(*list.ranks)),
		.out = document->body.out,
	};

	for (u32 i = 0; i < nr_rows; i++) {
		list.rows[i] = i;
		list.ranks[i] = HIDDEN;
	}
	for (u32 i = 0; i < listing->nr_shown; i++)
		list.ranks[listing->shown[i]] = i;
	qsort_r(list.rows, nr_rows, sizeof(*list.rows), in_order, &list);

	for (u32 i = 0; i < nr_rows;)
		i = by_application ? put_binary(&list, i) : put_image(&list, i);
	/* A hidden function may still be a caller. */
	for (u32 i = 0; i < nr_rows; i++)
		if (list.ranks[i] != HIDDEN || listing->report->callgraph)
			describe_symbol(&list, i);

	document->first_id += nr_rows;
	free(list.ranks);
	free(list.rows);
}
