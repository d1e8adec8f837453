/* SPDX-License-Identifier: GPL-2.0 */
/* From a sketch to the bytes of a table. */
#ifndef OPROF_UNWIND_LAYOUT_H
#define OPROF_UNWIND_LAYOUT_H

#include "unwind/sketch.h"

/* It has no owner or checksum yet. NULL if it would be too large. @python may be NULL. */
struct oprof_unwind_table *table_lay_out(const struct sketch *sketch,
					 const struct oprof_python *python);

#endif
