// SPDX-License-Identifier: GPL-2.0
/* count_down TURNS: a fixed amount of work, all in user mode. */
#include <err.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
	if (argc != 2)
		errx(EXIT_FAILURE, "usage: count_down TURNS");
	for (unsigned long turns = strtoul(argv[1], NULL, 0); turns; turns--)
		asm volatile("");
	return EXIT_SUCCESS;
}
