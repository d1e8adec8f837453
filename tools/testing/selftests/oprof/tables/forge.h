/* SPDX-License-Identifier: GPL-2.0 */
/* Unwind tables that are well-formed, and otherwise whatever a test likes. */
#ifndef OPROF_TEST_FORGE_H
#define OPROF_TEST_FORGE_H

#include "sample/unwind/check.h"
#include "sample/unwind/machine.h"

extern const struct oprof_machine *const own_machine;

/* For the file at @path: every 16 bytes of it get one of @rules, at random. */
struct oprof_unwind_table *forge_table(const char *path, const struct oprof_unwind_rule *rules,
				       unsigned int nr_rules);
/* Likewise, with rules that are random too. */
struct oprof_unwind_table *forge_wild_table(const char *path);

#endif /* OPROF_TEST_FORGE_H */
