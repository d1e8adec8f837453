// SPDX-License-Identifier: GPL-2.0
/* tablegen: compile event tables into C, on standard output. */
#include <err.h>
#include <unistd.h>

#include "parser.h"

#define DIRS_MAX	8
#define BYTES_PER_LINE	24

/* Members that are 0 are left out. */
#define EMIT(object, member) emit_member(#member, (object)->member)

static void emit_member(const char *name, unsigned long long value)
{
	if (value)
		printf(" .%s = %#llx%s,", name, value, value >> 32 ? "ULL" : "");
}

static void emit_event(const struct oprof_event_def *event)
{
	EMIT(event, counters);
	EMIT(event, hw_counters);
	EMIT(event, group.first);
	EMIT(event, group.default_value);
	EMIT(event, group.nr);
	EMIT(event, group.default_entry);
	EMIT(event, group.type);
	EMIT(event, group.default_by_name);
	EMIT(event, group.unlisted);
	EMIT(event, name);
	EMIT(event, alias);
	EMIT(event, text);
	EMIT(event, ext);
	EMIT(event, code);
	EMIT(event, minimum);
	EMIT(event, filter);
}

static void emit_mask(const struct oprof_mask *mask)
{
	EMIT(mask, config1);
	EMIT(mask, counters);
	EMIT(mask, name);
	EMIT(mask, text);
	EMIT(mask, value);
	EMIT(mask, cmask);
	EMIT(mask, edge);
	EMIT(mask, inv);
	EMIT(mask, any);
	EMIT(mask, code);
	EMIT(mask, has_code);
	EMIT(mask, precise);
	EMIT(mask, refused);
}

static void emit_match(const struct oprof_match *match)
{
	EMIT(match, family.min);
	EMIT(match, family.max);
	EMIT(match, model.min);
	EMIT(match, model.max);
	EMIT(match, stepping.min);
	EMIT(match, stepping.max);
	EMIT(match, vendor);
	EMIT(match, variant);
}

static void emit_arrays(const struct oprof_event_table *table, size_t id)
{
	printf("\n/* %s */\n", oprof_string(table, table->name));

	printf("static const struct oprof_event_def events_%zu[] __initconst = { {", id);
	for (size_t i = 0; i < table->nr_events; i++) {
		printf(i ? " }, {\n\t" : "\n\t");
		emit_event(&table->events[i]);
	}
	printf("\n} };\n\nstatic const struct oprof_mask masks_%zu[] __initconst = { {", id);
	for (size_t i = 0; i < table->nr_masks; i++) {
		printf(i ? " }, {\n\t" : "\n\t");
		emit_mask(&table->masks[i]);
	}
	printf("\n} };\n\nstatic const struct oprof_match matches_%zu[] __initconst = { {", id);
	for (size_t i = 0; i < table->nr_matches; i++) {
		printf(i ? " }, {\n\t" : "\n\t");
		emit_match(&table->matches[i]);
	}

	/* As numbers, because sparse limits the length of a string. */
	printf("\n} };\n\nstatic const unsigned char strings_%zu[] __initconst = {", id);
	for (size_t i = 0; i < table->strings_size; i++)
		printf("%s%u,", i % BYTES_PER_LINE ? "" : "\n\t", (unsigned char)table->strings[i]);
	printf("\n};\n");
}

static void emit_index(const struct oprof_event_table *tables, size_t nr)
{
	printf("\nconst struct oprof_event_table oprof_tables[] __initconst = {\n");
	for (size_t id = 0; id < nr; id++) {
		printf("\t{ .events = events_%zu, .masks = masks_%zu, .matches = matches_%zu,\n",
		       id, id, id);
		printf("\t  .strings = (const char *)strings_%zu,", id);
		EMIT(&tables[id], nr_events);
		EMIT(&tables[id], nr_masks);
		EMIT(&tables[id], nr_matches);
		EMIT(&tables[id], strings_size);
		EMIT(&tables[id], name);
		EMIT(&tables[id], title);
		EMIT(&tables[id], nr_counters);
		EMIT(&tables[id], packing);
		printf(" },\n");
	}
	printf("\t{}\n};\n\nconst unsigned int oprof_nr_tables __initconst = %zu;\n", nr);
}

static bool is_repeat(char **names, int index)
{
	for (int i = 0; i < index; i++) {
		if (!strcmp(names[i], names[index]))
			return true;
	}
	return false;
}

static void emit_tables(const char *const *dirs, char **names, int nr)
{
	struct oprof_event_table table;
	struct pool tables = {};
	struct oprof_why why;

	printf("// Written by tablegen from the event tables. Edit those.\n");
	printf("#include \"catalog/table.h\"\n");
	printf("#ifdef __KERNEL__\n#include <linux/init.h>\n#else\n#define %s\n#endif\n",
	       "__initconst");
	for (int i = 0; i < nr; i++) {
		if (is_repeat(names, i))
			continue;
		if (oprof_table_load(&table, dirs, names[i], &why)) {
			fprintf(stderr, "%s\n", why.text);
			exit(EXIT_FAILURE);
		}
		if (table.nr_matches) {
			emit_arrays(&table, tables.nr);
			/* The index needs only the numbers. */
			pool_add(&tables, &table, 1, sizeof(table));
		} else {
			warnx("%s is left out: it needs a file 'cpu' with a match: line", names[i]);
		}
		oprof_table_free(&table);
	}
	emit_index(tables.items, tables.nr);
	free(tables.items);
}

int main(int argc, char **argv)
{
	const char *dirs[DIRS_MAX + 1] = {};
	int nr_dirs = 0, option;

	while ((option = getopt(argc, argv, "I:")) == 'I' && nr_dirs < DIRS_MAX)
		dirs[nr_dirs++] = optarg;
	if (option != -1 || !nr_dirs)
		errx(EXIT_FAILURE, "usage: tablegen -I DIR... [ARCH/CPU]...");

	emit_tables(dirs, argv + optind, argc - optind);
	if (fflush(stdout) || ferror(stdout))
		err(EXIT_FAILURE, "writing the tables");
	return EXIT_SUCCESS;
}
