/* SPDX-License-Identifier: GPL-2.0 */
/* The event tables that a command works on. */
#ifndef OPROF_EVENTS_TABLES_H
#define OPROF_EVENTS_TABLES_H

#include "util/base.h"

#include "catalog/catalog.h"

#define EVENTS_DIRS_MAX 8

/* With neither set: the compiled-in tables of this machine. */
struct table_source {
	const char *cpu_type;
	const char *dirs[EVENTS_DIRS_MAX + 1];
};

void tables_add_dir(struct table_source *source, const char *dir);
/* For one call: the result lasts as long as the program. Ends it on failure. */
const struct oprof_catalog *tables_open(const struct table_source *source);
void tables_of_machine(struct oprof_catalog *catalog);

/* Specs, and their encodings on each kind of core. */
struct checked_specs {
	struct oprof_request requests[OPROF_COUNTERS_MAX];
	struct oprof_encoding encodings[OPROF_PMUS_MAX][OPROF_COUNTERS_MAX];
};

int check_specs(const struct oprof_catalog *catalog, const char *const *specs, unsigned int nr,
		bool stacks, struct checked_specs *checked);

void print_events_json(const struct oprof_catalog *catalog, const char *pattern);
void print_ophelp_listing(const struct oprof_pmu *pmu);

#endif
