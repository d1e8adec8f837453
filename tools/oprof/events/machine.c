// SPDX-License-Identifier: GPL-2.0
/* Finding this machine's tables from user space. */
#include <glob.h>
#include <sched.h>

#include "events/tables.h"

static void add_table(struct oprof_catalog *catalog, const struct oprof_event_table *table,
		      const struct oprof_identity *id)
{
	for (unsigned int i = 0; i < catalog->nr; i++) {
		if (catalog->pmus[i].table == table)
			return;
	}
	if (catalog->nr < OPROF_PMUS_MAX)
		catalog->pmus[catalog->nr++] = oprof_make_pmu(table, id);
}

/* The file's first line, or "". */
static const char *read_line(const char *path, char line[OPROF_NAME_SIZE])
{
	FILE *file = fopen(path, "re");

	if (!file || !fgets(line, OPROF_NAME_SIZE, file))
		line[0] = '\0';
	if (file)
		fclose(file);
	line[strcspn(line, "\n")] = '\0';
	return line;
}

#if defined(__x86_64__) || defined(__i386__)

#include <cpuid.h>

static struct oprof_cpuid read_leaf(__u32 leaf)
{
	struct oprof_cpuid regs = {};

	__get_cpuid_count(leaf, 0, &regs.eax, &regs.ebx, &regs.ecx, &regs.edx);
	return regs;
}

static void identify(struct oprof_catalog *catalog)
{
	struct oprof_identity id = {};
	char line[OPROF_NAME_SIZE];
	cpu_set_t allowed, one;

	oprof_identify_x86(&id, read_leaf,
			   !strcmp(read_line("/sys/devices/system/cpu/smt/active", line), "1"));
	if (!id.hybrid || sched_getaffinity(0, sizeof(allowed), &allowed)) {
		add_table(catalog, oprof_match_table(oprof_tables, oprof_nr_tables, &id), &id);
		return;
	}

	/* Each core tells only its own kind. */
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		CPU_ZERO(&one);
		CPU_SET(cpu, &one);
		if (sched_setaffinity(0, sizeof(one), &one))
			continue;
		id = (struct oprof_identity){};
		oprof_identify_x86(&id, read_leaf, false);
		add_table(catalog, oprof_match_table(oprof_tables, oprof_nr_tables, &id), &id);
	}
	sched_setaffinity(0, sizeof(allowed), &allowed);
}

#elif defined(__aarch64__)

static void identify(struct oprof_catalog *catalog)
{
	char line[OPROF_NAME_SIZE];
	glob_t files;

	if (glob("/sys/devices/system/cpu/cpu*/regs/identification/midr_el1", 0, NULL, &files))
		return;
	for (size_t i = 0; i < files.gl_pathc; i++) {
		struct oprof_identity id = {};

		oprof_identify_midr(&id, strtoul(read_line(files.gl_pathv[i], line), NULL, 0));
		add_table(catalog, oprof_match_table(oprof_tables, oprof_nr_tables, &id), &id);
	}
	globfree(&files);
}

#else

/* Only the kernel can read the identity of other CPUs, so the driver has to say. */
static void identify(struct oprof_catalog *catalog)
{
	char name[OPROF_NAME_SIZE];

	read_line("/sys/kernel/oprof/cpu_type", name);
	for (unsigned int i = 0; i < oprof_nr_tables; i++) {
		if (!strcmp(oprof_string(&oprof_tables[i], oprof_tables[i].name), name))
			add_table(catalog, &oprof_tables[i], NULL);
	}
}

#endif

void tables_of_machine(struct oprof_catalog *catalog)
{
	catalog->nr = 0;
	identify(catalog);
	if (!catalog->nr)
		add_table(catalog, &oprof_generic_table, NULL);
}
