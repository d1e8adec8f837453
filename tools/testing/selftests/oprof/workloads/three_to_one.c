// SPDX-License-Identifier: GPL-2.0
/*
 * three_to_one ROUNDS [TURNS]: each round, do three times TURNS in three_parts() and
 * then TURNS in one_part().
 */
#include <err.h>
#include <stdlib.h>

#define TURNS_DEFAULT 3100000

static __attribute__((noinline)) void three_parts(unsigned long turns)
{
	for (turns *= 3; turns; turns--)
		asm volatile("");
}

static __attribute__((noinline)) void one_part(unsigned long turns)
{
	for (; turns; turns--)
		asm volatile("");
}

int main(int argc, char **argv)
{
	unsigned long turns = argc > 2 ? strtoul(argv[2], NULL, 0) : TURNS_DEFAULT;

	if (argc < 2)
		errx(EXIT_FAILURE, "usage: three_to_one ROUNDS [TURNS]");
	for (unsigned long rounds = strtoul(argv[1], NULL, 0); rounds; rounds--) {
		three_parts(turns);
		one_part(turns);
	}
	return EXIT_SUCCESS;
}
