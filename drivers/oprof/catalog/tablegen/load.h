/* SPDX-License-Identifier: GPL-2.0 */
/* Reading event tables from their text. For the build and the tool, not the kernel. */
#ifndef _OPROF_TABLEGEN_LOAD_H
#define _OPROF_TABLEGEN_LOAD_H

#include "../request.h"
#include "../table.h"

/*
 * Load the table @name, such as "i386/core_2". Each of its files, and of those
 * it includes, comes from the first of @dirs that has it; @dirs ends with NULL.
 * Returns 0, or -1 with "FILE:LINE: cause" in @why.
 */
int oprof_table_load(struct oprof_event_table *table, const char *const *dirs, const char *name,
		     struct oprof_why *why);
void oprof_table_free(struct oprof_event_table *table);

#endif /* _OPROF_TABLEGEN_LOAD_H */
