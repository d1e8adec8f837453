// SPDX-License-Identifier: GPL-2.0
/* split MILLIONS: that many rounds of one loop, divided 75/25 between two functions. */
#include <stdlib.h>

#include "split.h"

#ifndef THREE_QUARTERS
#define THREE_QUARTERS three_quarters
#endif

#define TURNS 4

static __attribute__((noinline)) void THREE_QUARTERS(unsigned long rounds)
{
	churn(3 * rounds);	/* the inlined call */
}

int main(int argc, char **argv)
{
	unsigned long rounds = strtoul(argv[argc - 1], NULL, 10) * 1000000 / TURNS / 4;

	for (int i = 0; i < TURNS; i++) {
		THREE_QUARTERS(rounds);
		quarter(rounds);
	}
	return 0;
}
