/* SPDX-License-Identifier: GPL-2.0 */
#ifndef OPROF_SPLIT_H
#define OPROF_SPLIT_H

static inline __attribute__((always_inline)) void churn(unsigned long rounds)
{
	for (unsigned long i = 0; i < rounds; i++)
		__asm__ volatile("" : : "r"(i));	/* the hot line */
}

void quarter(unsigned long rounds);

#endif
