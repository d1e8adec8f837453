/* SPDX-License-Identifier: GPL-2.0 */
/* Each PMU's layout of perf_event_attr.config. Private to the catalog. */
#ifndef _OPROF_CATALOG_PACK_H
#define _OPROF_CATALOG_PACK_H

#include "catalog.h"

/* The bits of counters/N/extra that mean something. */
#define OPROF_LEGACY_EXTRA (OPROF_X86_EDGE | OPROF_X86_INV | OPROF_X86_CMASK)

/* Pack the numbers that a script wrote to counters/@slot/, without any table. */
int oprof_pack_numbers(const struct oprof_pmu *pmu, __u64 code, __u32 mask, __u32 extra,
		       unsigned int slot, struct oprof_encoding *encoding, struct oprof_why *why);

#endif /* _OPROF_CATALOG_PACK_H */
