// SPDX-License-Identifier: GPL-2.0
/* opreport without -l: applications, and below each the images that it ran in. */
#include <string.h>

#include "legacy/heading.h"
#include "legacy/opreport.h"
#include "util/alloc.h"

#define TITLE_WIDTH 17

struct share {
	char *name;
	struct amount *amounts;
	struct share *images;
	u32 nr_images;
};

static void print_heading(const struct opreport *report, const char *indent)
{
	FILE *out = report->out;

	if (report->no_header)
		return;
	fputs(indent, out);
	for (u32 i = 0; i < report->nr_columns; i++) {
		const char *title = report->column_titles[i];

		if (strlen(title) > TITLE_WIDTH)
			fprintf(out, "%.*s...|", TITLE_WIDTH - 3, title);
		else
			fprintf(out, "%*s|", TITLE_WIDTH, title);
	}
	fprintf(out, "\n%s", indent);
	for (u32 i = 0; i < report->nr_columns; i++)
		fputs("  samples|      %|", out);
	fprintf(out, "\n%s", indent);
	for (u32 i = 0; i < report->nr_columns; i++)
		fputs("------------------", out);
	fputc('\n', out);
}

static void print_share(const struct opreport *report, const char *indent,
			const struct share *share, const struct amount *sums)
{
	char text[PERCENT_SIZE];

	fputs(indent, report->out);
	for (u32 i = 0; i < report->nr_columns; i++)
		fprintf(report->out, "%9llu %s ", share->amounts[i].samples,
			legacy_percent(text, share->amounts[i].samples, sums[i].samples));
	fprintf(report->out, "%s\n", share->name);
}

static int in_order(const void *left, const void *right, void *data)
{
	const struct share *a = left, *b = right;
	const struct opreport *report = data;
	int order = amounts_compare(a->amounts, b->amounts, report->nr_columns);

	if (!order || (report->nr_sort_keys && report->sort_keys[0] != SORT_SAMPLE))
		order = strcmp(a->name, b->name);
	return report->reverse ? -order : order;
}

static void print_application(struct opreport *report, struct share *application,
			      const struct amount *sums)
{
	const struct amount *whole = report->global_percent ? sums : application->amounts;

	print_share(report, "", application, sums);
	if (application->nr_images == 1 && !strcmp(application->images->name, application->name))
		return;

	qsort_r(application->images, application->nr_images, sizeof(struct share), in_order,
		report);
	print_heading(report, "\t");
	for (u32 i = 0; i < application->nr_images; i++)
		if (opreport_shows(report, application->images[i].amounts, whole))
			print_share(report, "\t", &application->images[i], whole);
}

static void add_image(const struct opreport *report, struct share *application,
		      const struct row *row)
{
	*array_push(application->images, application->nr_images) = (struct share){
		.name = opreport_image(report, row->values[KEY_IMAGE]),
		.amounts = row->self,
	};
	for (u32 i = 0; i < report->nr_columns; i++)
		amount_add(&application->amounts[i], row->self[i].samples, row->self[i].weight);
}

static void free_application(struct share *application)
{
	for (u32 i = 0; i < application->nr_images; i++)
		free(application->images[i].name);
	free(application->images);
	free(application->amounts);
	free(application->name);
}

void opreport_print_images(struct opreport *report)
{
	struct share *applications;
	struct names keys = {};
	struct table table;

	opreport_fill(report, &table, 0, false);
	applications = xcalloc(table.nr_rows, sizeof(*applications));
	for (const struct row *row = table.rows; row < table.rows + table.nr_rows; row++) {
		const char *command = row_label(&table, row, KEY_COMM);
		u32 position = *command ? names_addf(&keys, "command %s", command) :
					  names_addf(&keys, "image %u", row->values[KEY_IMAGE]);
		struct share *application = &applications[position];

		if (!application->name) {
			application->name = opreport_application(report, row);
			application->amounts = xcalloc(report->nr_columns, sizeof(struct amount));
		}
		add_image(report, application, row);
	}

	qsort_r(applications, keys.count, sizeof(*applications), in_order, report);
	print_heading(report, "");
	for (u32 i = 0; i < keys.count; i++) {
		if (opreport_shows(report, applications[i].amounts, table.sums))
			print_application(report, &applications[i], table.sums);
		free_application(&applications[i]);
	}
	free(applications);
	names_free(&keys);
	table_free(&table);
}
