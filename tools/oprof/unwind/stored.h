/* SPDX-License-Identifier: GPL-2.0 */
/* Unwind tables in the user's cache, by build ID. Failures only cost time. */
#ifndef OPROF_UNWIND_STORED_H
#define OPROF_UNWIND_STORED_H

#include <linux/oprof.h>

#include "util/base.h"

/* One that has been checked, or NULL. To be freed. */
struct oprof_unwind_table *stored_table_find(const u8 *build_id, size_t size);
void stored_table_keep(const struct oprof_unwind_table *table);

#endif
