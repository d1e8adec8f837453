// SPDX-License-Identifier: GPL-2.0
/* For a compiler that is given a profile. The tests count lines from each function's name. */
#include <stdlib.h>

static volatile unsigned long sink;

static inline unsigned long mix(unsigned long value)
{
	return value * 2654435761U >> 7;
}

__attribute__((noinline)) void hot(unsigned long turns)
{
	for (unsigned long i = 0; i < turns; i++)
		sink = mix(sink + i);
}

__attribute__((noinline)) void cold(void)
{
	sink = 0;
}

int main(int argc, char **argv)
{
	if (argc < 2)
		cold();
	else
		hot(strtoul(argv[1], NULL, 10));
	return 0;
}
