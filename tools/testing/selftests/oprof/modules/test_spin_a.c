// SPDX-License-Identifier: GPL-2.0
#include "spinner.h"

static noinline void spin_in_a(unsigned long turns)
{
	count_down(turns);
}

SPINNER(spin_in_a);

MODULE_DESCRIPTION("One of two modules that differ only in their names");
MODULE_LICENSE("GPL");
