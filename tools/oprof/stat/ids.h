/* SPDX-License-Identifier: GPL-2.0 */
/* Sets of CPUs, processes or threads. A zeroed one is empty. */
#ifndef OPROF_STAT_IDS_H
#define OPROF_STAT_IDS_H

#include "util/base.h"

struct ids {
	u32 *values;
	u32 count;
};

bool ids_contain(const struct ids *ids, u32 value);
void ids_add(struct ids *ids, u32 value);

/* These add a list with commas between, or say what is wrong with it. */
int ids_add_tasks(struct ids *ids, const char *list, bool whole_processes);
/* The list may have ranges. NULL stands for every CPU that is online. */
int ids_add_cpus(struct ids *ids, const char *list);

/* From a file of sysfs. Prints nothing. */
int ids_read_cpus(struct ids *ids, const char *path);
void ids_add_threads_of(struct ids *ids, u32 process);

#endif
