/* SPDX-License-Identifier: GPL-2.0 */
/* Work whose profile is known in advance. */
#ifndef OPROF_SELFTEST_WORK_H
#define OPROF_SELFTEST_WORK_H

#include "util/base.h"

/* A turn has one branch and this many instructions; 0 if the compiler decides. */
extern const unsigned int instructions_per_turn;

/* Where a function is in this program's file. */
struct extent {
	u64 start, end;
};

/* The same loop, twice. */
void first_loop(unsigned long turns);
void second_loop(unsigned long turns);
/* Runs the loop with @depth frames of its own on the stack. */
void descend(unsigned int depth, unsigned long turns);

/* Each has a section, whose ends the linker marks, so that no symbol table is needed. */
extern const char __start_oprof_first[], __stop_oprof_first[];
extern const char __start_oprof_second[], __stop_oprof_second[];
extern const char __start_oprof_descend[], __stop_oprof_descend[];

struct extent first_loop_extent(void);
struct extent second_loop_extent(void);
struct extent descend_extent(void);

#endif
