/* SPDX-License-Identifier: GPL-2.0 */
/* Loading unwind tables into a session. @fs is its directory. */
#ifndef OPROF_CONTROL_TABLES_H
#define OPROF_CONTROL_TABLES_H

#include <linux/oprof.h>

#include "util/base.h"

enum table_life {
	TABLE_LASTING,
	TABLE_TRANSIENT,	/* it will be loaded again whenever its image is announced */
};

/* False for an older driver, or one that was built without them. */
bool driver_takes_tables(int fs);
/* Warns if it is refused. Any thread may call this. */
void tables_load(int fs, const struct oprof_unwind_table *table, enum table_life life);
/* From what "oprof unwind-table" wrote. */
int tables_load_file(int fs, const char *path);

#endif
