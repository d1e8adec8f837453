// SPDX-License-Identifier: GPL-2.0
#include <strings.h>

#include "events/tables.h"
#include "catalog/tablegen/load.h"
#include "util/error.h"
#include "util/options.h"

void tables_add_dir(struct table_source *source, const char *dir)
{
	for (unsigned int i = 0; i < EVENTS_DIRS_MAX; i++) {
		if (!source->dirs[i]) {
			source->dirs[i] = dir;
			return;
		}
	}
	usage_error("at most %d directories of tables can be given", EVENTS_DIRS_MAX);
}

/* By ARCH/CPU, or by CPU alone. */
static const struct oprof_event_table *find_compiled(const char *cpu_type)
{
	for (unsigned int i = 0; i < oprof_nr_tables; i++) {
		const char *name = oprof_string(&oprof_tables[i], oprof_tables[i].name);

		if (!strcasecmp(name, cpu_type) || !strcasecmp(strchr(name, '/') + 1, cpu_type))
			return &oprof_tables[i];
	}
	die("there is no table for the CPU type '%s'; 'oprof list --cpu-types' shows them all",
	    cpu_type);
}

static void load(struct oprof_event_table *table, const char *const *dirs, const char *name)
{
	struct oprof_why why;

	if (oprof_table_load(table, dirs, name, &why))
		die("%s", why.text);
}

const struct oprof_catalog *tables_open(const struct table_source *source)
{
	static struct oprof_event_table loaded[OPROF_PMUS_MAX];
	static struct oprof_catalog catalog;

	if (source->cpu_type) {
		const struct oprof_event_table *table = loaded;

		if (source->dirs[0])
			load(loaded, source->dirs, source->cpu_type);
		else if (!strcmp(source->cpu_type, "generic"))
			table = &oprof_generic_table;
		else
			table = find_compiled(source->cpu_type);
		catalog.pmus[catalog.nr++] = oprof_make_pmu(table, NULL);
		return &catalog;
	}

	tables_of_machine(&catalog);
	for (unsigned int i = 0; source->dirs[0] && i < catalog.nr; i++) {
		const struct oprof_event_table *compiled = catalog.pmus[i].table;

		load(&loaded[i], source->dirs, oprof_string(compiled, compiled->name));
		catalog.pmus[i].table = &loaded[i];
	}
	return &catalog;
}
