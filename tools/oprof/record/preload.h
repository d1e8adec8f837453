/* SPDX-License-Identifier: GPL-2.0 */
/* The unwind tables that are made before sampling starts. Not in the REPORT=0 build. */
#ifndef OPROF_RECORD_PRELOAD_H
#define OPROF_RECORD_PRELOAD_H

#include "unwind/table.h"

struct preloaded {
	struct table_result *results;
	size_t count;
};

/* For the vDSO, and for @program, if that is not NULL, with its libraries. */
void preload_make(struct preloaded *preloaded, const char *program);
/* A copy of @image's table, or NULL. To be freed. */
struct oprof_unwind_table *preload_find(const struct preloaded *preloaded,
					const struct oprof_image_record *image);
void preload_free(struct preloaded *preloaded);

#endif
