/* SPDX-License-Identifier: GPL-2.0 */
/* Making the unwind table of one ELF file. Not in the REPORT=0 build. */
#ifndef OPROF_UNWIND_TABLE_H
#define OPROF_UNWIND_TABLE_H

#include <linux/oprof.h>

#include "util/base.h"

struct table_result {
	struct oprof_unwind_table *table;	/* in this machine's byte order; to be freed */
	const char *problem;	/* why there is none */
	bool is_swapped;	/* the image has the other byte order */
	bool lacks_rules;	/* for much of its code, which a debug file might mend */
};

/**
 * unwind_table_make() - make a file's table, or take it from the user's cache
 * @fd: the file, which stays the caller's
 * @path: where it is installed, with no link at the end; or the vDSO's name
 * @sysroot: where to look for debug files besides this machine's root, or NULL
 *
 * Any threads may call this at once, outside act_as_invoker().
 */
struct table_result unwind_table_make(int fd, const char *path, const char *sysroot);
/* Likewise for the running kernel's vDSO that the driver calls @name. */
struct table_result unwind_table_of_vdso(const char *name);

void unwind_table_drop_python(struct oprof_unwind_table *table);
/* Into the other byte order, after which only its length as it was before is of use. */
void unwind_table_swap(struct oprof_unwind_table *table);

#endif
