/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Code that keeps frame pointers still has no frame of its own while it is entered or
 * left, and in a leaf. There the chain skips its caller, unless the code is looked at.
 */
#ifndef _OPROF_SAMPLE_UNWIND_FRAMELESS_H
#define _OPROF_SAMPLE_UNWIND_FRAMELESS_H

#include "sample/unwind/machine.h"

/* Copy code, or return false. */
typedef bool oprof_code_reader(void *to, oprof_addr_t from, unsigned int size);

bool oprof_is_frameless(const struct oprof_machine *machine, oprof_code_reader *read,
			oprof_addr_t pc, struct oprof_unwind_rule *rule);

#endif /* _OPROF_SAMPLE_UNWIND_FRAMELESS_H */
