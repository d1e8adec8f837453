// SPDX-License-Identifier: GPL-2.0
#include <linux/irqflags.h>

#include "spinner.h"

static noinline void spin_with_irqs_off(unsigned long turns)
{
	count_down(turns);
}

/* An ordinary interrupt would wait, and give all the samples to this function. */
static noinline void mask_and_spin(unsigned long turns)
{
	unsigned long flags;

	local_irq_save(flags);
	spin_with_irqs_off(turns);
	local_irq_restore(flags);
}

SPINNER(mask_and_spin);

MODULE_DESCRIPTION("Code that only an NMI can sample");
MODULE_LICENSE("GPL");
