/* SPDX-License-Identifier: GPL-2.0 */
/* Taking the stack and the length of a wait. All of it runs with interrupts off. */
#ifndef _OPROF_SAMPLE_WAIT_WAIT_H
#define _OPROF_SAMPLE_WAIT_WAIT_H

#include "sample/wait/waiters.h"

void oprof_wait_begin(struct oprof_waiters *waiters, struct oprof_sampler *sampler,
		      bool runnable, unsigned long place);
void oprof_wait_end(struct oprof_waiters *waiters, struct oprof_sampler *sampler,
		    struct task_struct *task);
void oprof_wait_take_sleeper(const struct oprof_waiters *waiters, struct oprof_sampler *sampler,
			     struct oprof_waiter *waiter, struct pt_regs *regs);

#endif /* _OPROF_SAMPLE_WAIT_WAIT_H */
