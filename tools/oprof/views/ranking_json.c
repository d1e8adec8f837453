// SPDX-License-Identifier: GPL-2.0
/* Documentation/oprof/reading.rst describes the format. Members may be added, never changed. */
#include "util/escape.h"
#include "views/ranking.h"

#define JSON_VERSION 1

static void print_text(const char *before, const char *text, FILE *out)
{
	fputs(before, out);
	if (text)
		fputs_json(text, out);
	else
		fputs("null", out);
}

static void print_system(const struct profile *profile, FILE *out)
{
	const struct profile_system *system = &profile->system;

	print_text(" \"command\": ", system->command, out);
	print_text(", \"scope\": ", system->scope, out);
	print_text(", \"hostname\": ", system->hostname, out);
	print_text(", \"release\": ", system->release, out);
	print_text(", \"machine\": ", system->machine, out);
	print_text(", \"cpu_type\": ", system->cpu_type, out);
	print_text(", \"call_graph\": ", system->call_graph, out);
	fprintf(out, ",\n \"start_time_ns\": %llu, \"duration_ns\": %llu, \"incomplete\": %s,\n",
		system->start_time, profile_duration(profile), profile->incomplete ? "true" : "false");
	fprintf(out, " \"samples_estimated\": %s,\n", profile->samples_estimated ? "true" : "false");

	fputs(" \"stats\": {", out);
	for (u32 i = 0; i < profile->nr_stats; i++) {
		print_text(i ? ", " : "", profile->stats[i].name, out);
		fprintf(out, ": %llu", profile->stats[i].value);
	}
	fputs("},\n", out);
}

static void print_events(const struct ranking *ranking, FILE *out)
{
	fputs(" \"events\": [", out);
	for (u32 i = 0; i < ranking->table.nr_columns; i++) {
		const struct profile_event *event = ranking_event(ranking, i);

		print_text(i ? ",\n  {\"name\": " : "\n  {\"name\": ", event->name, out);
		print_text(", \"source\": ", event->source, out);
		fprintf(out, ", \"samples\": %llu, \"weight\": %llu, \"counted\": %llu, \"count\": %llu, \"frequency\": %llu, \"throttled\": %llu}",
			ranking->table.sums[i].samples, ranking->table.sums[i].weight, event->events,
			event->count, event->frequency, event->throttled);
	}
	fputs("],\n", out);
}

static void print_amounts(const struct table *table, const char *name,
			  const struct amount *amounts, FILE *out)
{
	fprintf(out, ", \"%s\": [", name);
	for (u32 i = 0; i < table->nr_columns; i++)
		fprintf(out, "%s{\"samples\": %llu, \"weight\": %llu, \"percent\": %.4f}",
			i ? ", " : "", amounts[i].samples, amounts[i].weight,
			table_share(table, amounts, i));
	fputc(']', out);
}

static void print_labels(const struct table *table, const struct row *row, FILE *out)
{
	const char *separator = "{";

	for_each_label(key, table->keys) {
		fprintf(out, "%s\"%s\": ", separator, key_names[key]);
		fputs_json(row_label(table, row, key), out);
		separator = ", ";
	}
	if (table->keys & KEY_BIT(KEY_IMAGE))
		print_text(", \"path\": ", table->model->profile.images[row->values[KEY_IMAGE]].name,
			   out);
}

static void print_calls(const struct ranking *ranking, const struct row *row, enum side side,
			FILE *out)
{
	const struct table *table = &ranking->table;
	const char *separator = "\n   ";

	fprintf(out, ", \"%s\": [", side == CALLER ? "callers" : "callees");
	for_each_call(call, &ranking->calls, row - table->rows, side) {
		if (!ranking_reaches_threshold(ranking, call->amounts))
			continue;
		fputs(separator, out);
		print_labels(table, &table->rows[call->rows[side]], out);
		print_amounts(table, "total", call->amounts, out);
		fputc('}', out);
		separator = ",\n   ";
	}
	fputc(']', out);
}

static void print_ratio(const struct ranking *ranking, const struct amount *amounts, FILE *out)
{
	if (ranking->has_ratio && ranking_ratio(ranking, amounts) < 0)
		fputs(", \"ratio\": null", out);
	else if (ranking->has_ratio)
		fprintf(out, ", \"ratio\": %g", ranking_ratio(ranking, amounts));
}

static void print_node(const struct ranking *ranking, u32 node, FILE *out)
{
	const struct call_tree *tree = &ranking->tree;

	print_labels(tree->table, ranking_node_row(ranking, node), out);
	print_amounts(tree->table, "self", call_tree_self(tree, node), out);
	print_amounts(tree->table, "total", call_tree_total(tree, node), out);
	print_ratio(ranking, call_tree_total(tree, node), out);
	fprintf(out, ", \"depth\": %u}", tree->nodes[node].depth - 1);
}

static void print_row(const struct ranking *ranking, const struct row *row, FILE *out)
{
	const struct table *table = &ranking->table;

	print_labels(table, row, out);
	print_amounts(table, "self", row->self, out);
	if (table->totals)
		print_amounts(table, "total", row->total, out);
	print_ratio(ranking, row->self, out);
	for (enum side side = 0; side < NR_SIDES; side++)
		if (ranking_shows_side(ranking, row, side))
			print_calls(ranking, row, side, out);
	fputc('}', out);
}

void ranking_print_json(const struct ranking *ranking, const struct notes *notes, FILE *out)
{
	fprintf(out, "{\"version\": %d,\n", JSON_VERSION);
	print_system(&ranking->table.model->profile, out);
	print_events(ranking, out);
	fputs(" \"notes\": ", out);
	notes_print_json(notes, false, out);
	fputs(",\n \"warnings\": ", out);
	notes_print_json(notes, true, out);
	fputs(",\n \"rows\": [", out);
	for (u32 i = 0; i < ranking->nr_rows; i++) {
		fputs(i ? ",\n  " : "\n  ", out);
		if (ranking->is_tree)
			print_node(ranking, ranking->nodes[i], out);
		else
			print_row(ranking, ranking->rows[i], out);
	}
	fputs("]}\n", out);
}
