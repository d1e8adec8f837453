/* SPDX-License-Identifier: GPL-2.0 */
/* Notes on what a profile lacks. Each names the greatest cause, and only if it matters. */
#ifndef OPROF_VIEWS_ADVICE_H
#define OPROF_VIEWS_ADVICE_H

#include "model/table.h"
#include "views/header.h"

void note_cut_stacks(struct notes *notes, struct model *model);
/* At most two notes on the nameless functions of a table that has functions. */
void note_runtimes(struct notes *notes, struct model *model);
void note_symbol_advice(struct notes *notes, const struct table *table);
/* For a table of lines: how much --own-lines would move. */
void note_library_lines(struct notes *notes, const struct table *table);

#endif
