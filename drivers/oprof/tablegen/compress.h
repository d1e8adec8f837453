/* SPDX-License-Identifier: GPL-2.0 */
/* Writing the form that catalog/compressed.h describes. */
#ifndef _OPROF_TABLEGEN_COMPRESS_H
#define _OPROF_TABLEGEN_COMPRESS_H

#include "../catalog/compressed.h"
#include "pool.h"

/*
 * Add @table's strings to @shared and its numbers to @bytes. The result is to be
 * pointed at both once they have stopped growing.
 */
struct oprof_event_table compress_table(const struct oprof_event_table *table,
					struct string_pool *shared, struct pool *bytes);

#endif /* _OPROF_TABLEGEN_COMPRESS_H */
