/* SPDX-License-Identifier: GPL-2.0 */
/* One row of DWARF's call frame table, as far as a walk needs it, and its rule. */
#ifndef OPROF_UNWIND_CFI_ROW_H
#define OPROF_UNWIND_CFI_ROW_H

#include "unwind/bytes.h"
#include "unwind/sketch.h"

enum cfi_column { COLUMN_RA, COLUMN_FP, COLUMN_SPARE, COLUMN_SP, NR_COLUMNS };

/* Where the caller's value of a register is. */
struct cfi_place {
	enum {
		PLACE_UNCHANGED,
		PLACE_UNDEFINED,
		PLACE_FROM_CFA,		/* saved at @offset from it */
		PLACE_FROM_REGISTER,	/* saved at @offset from register @number */
		PLACE_IN_REGISTER,
		PLACE_UNKNOWN,
	} how;
	u64 number;
	s64 offset;
};

struct cfi_row {
	struct bytes cfa_expression;	/* if it is empty, the next two hold */
	u64 cfa_register;
	s64 cfa_offset;
	u64 ra_register;
	struct cfi_place places[NR_COLUMNS];
};

struct cfi_place cfi_place_of_expression(struct bytes expression);
void cfi_row_add(struct sketch *sketch, const struct cfi_row *row, u64 start, u64 end);

#endif
