/* SPDX-License-Identifier: GPL-2.0 */
/* Kernel code to sample: writing N to the parameter "turns" calls a function with N. */
#ifndef OPROF_TEST_SPINNER_H
#define OPROF_TEST_SPINNER_H

#include <linux/kernel.h>
#include <linux/module.h>

static __always_inline void count_down(unsigned long turns)
{
	while (turns--)
		barrier();
}

static void (*const spinner)(unsigned long turns);

static int set_turns(const char *text, const struct kernel_param *param)
{
	unsigned long turns;
	int err = kstrtoul(text, 0, &turns);

	if (!err)
		spinner(turns);
	return err;
}

static const struct kernel_param_ops turns_ops = { .set = set_turns };
module_param_cb(turns, &turns_ops, NULL, 0200);

#define SPINNER(function) static void (*const spinner)(unsigned long turns) = function

#endif /* OPROF_TEST_SPINNER_H */
