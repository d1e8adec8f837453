// SPDX-License-Identifier: GPL-2.0
/* tablegen: compile event tables into C, on standard output. */
#include <err.h>
#include <unistd.h>

#include "compress.h"
#include "load.h"

#define DIRS_MAX	8
#define BYTES_PER_LINE	24

/* Members that are 0 are left out. */
#define EMIT(object, member) emit_member(#member, (object)->member)

static void emit_member(const char *name, unsigned long long value)
{
	if (value)
		printf(" .%s = %#llx%s,", name, value, value >> 32 ? "ULL" : "");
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

/* Strings too go as numbers, because sparse limits the length of a literal. */
static void emit_bytes(const struct pool *bytes)
{
	const __u8 *byte = bytes->items;

	printf(" __initconst = {");
	for (size_t i = 0; i < bytes->nr; i++)
		printf("%s%u,", i % BYTES_PER_LINE ? "" : "\n\t", byte[i]);
	printf("\n};\n");
}

/* Print @table's arrays, and add the rest of it to @tables. */
static void emit_table(const struct oprof_event_table *table, struct pool *tables,
		       struct string_pool *strings)
{
	struct oprof_event_table compressed;
	struct pool bytes = {};

	compressed = compress_table(table, strings, &bytes);
	printf("\n/* %s */\n", oprof_string(table, table->name));
	printf("static const __u8 compressed_%zu[]", tables->nr);
	emit_bytes(&bytes);
	free(bytes.items);

	printf("\nstatic const struct oprof_match matches_%zu[] __initconst = { {", tables->nr);
	for (size_t i = 0; i < table->nr_matches; i++) {
		printf(i ? " }, {\n\t" : "\n\t");
		emit_match(&table->matches[i]);
	}
	printf("\n} };\n");
	pool_add(tables, &compressed, 1, sizeof(compressed));
}

static void emit_index(const struct oprof_event_table *tables, size_t nr,
		       const struct pool *strings)
{
	if (nr) {
		printf("\nstatic const __u8 strings[]");
		emit_bytes(strings);
	}
	printf("\nconst struct oprof_event_table oprof_tables[] __initconst = {\n");
	for (size_t id = 0; id < nr; id++) {
		printf("\t{ .compressed = compressed_%zu, .matches = matches_%zu,\n", id, id);
		printf("\t  .strings = (const char *)strings,");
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
	struct string_pool strings = {};
	struct oprof_event_table table;
	struct pool tables = {};
	struct oprof_why why;

	printf("// Written by tablegen from the event tables. Edit those.\n");
	printf("#include \"catalog/compressed.h\"\n");
	printf("#ifdef __KERNEL__\n#include <linux/init.h>\n#else\n#define %s\n#endif\n",
	       "__initconst");
	for (int i = 0; i < nr; i++) {
		if (is_repeat(names, i))
			continue;
		if (oprof_table_load(&table, dirs, names[i], &why)) {
			fprintf(stderr, "%s\n", why.text);
			exit(EXIT_FAILURE);
		}
		if (table.nr_matches)
			emit_table(&table, &tables, &strings);
		else
			warnx("%s is left out: it needs a file 'cpu' with a match: line", names[i]);
		oprof_table_free(&table);
	}
	emit_index(tables.items, tables.nr, &strings.text);
	free(tables.items);
	free(strings.text.items);
	free(strings.index.items);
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
