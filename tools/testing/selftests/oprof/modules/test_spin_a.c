// SPDX-License-Identifier: GPL-2.0
#include "spinner.h"

/* MIPS cannot unwind a module's leaf function that calls ftrace, as spin_in_b() does. */
static noinline notrace void spin_in_a(unsigned long turns)
{
	count_down(turns);
}

SPINNER(spin_in_a);

MODULE_DESCRIPTION("One of two modules that differ only in their names");
MODULE_LICENSE("GPL");
