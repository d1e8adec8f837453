// SPDX-License-Identifier: GPL-2.0
/* deep_loop TURNS: the benchmark's hot loop, with 14 frames on its stack. */
#include <err.h>
#include <stdlib.h>

/* Besides the loop, main() and the C library's three. */
#define CALLERS 9

static __attribute__((noinline, used)) unsigned long stir(unsigned long turns)
{
	/* Gives this leaf a frame record, so that its caller is not skipped. */
	unsigned long state = (unsigned long)__builtin_frame_address(0);

	while (turns--) {
		state ^= state << 13;
		state ^= state >> 7;
		state ^= state << 17;
	}
	return state;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static __attribute__((noinline, used)) unsigned long descend(int callers, unsigned long turns)
{
	unsigned long state = callers > 1 ? descend(callers - 1, turns) : stir(turns);

	asm volatile("" : "+r"(state));
	return state;
}

int main(int argc, char **argv)
{
	if (argc != 2)
		errx(EXIT_FAILURE, "usage: deep_loop TURNS");
	descend(CALLERS, strtoul(argv[1], NULL, 0));
	return EXIT_SUCCESS;
}
