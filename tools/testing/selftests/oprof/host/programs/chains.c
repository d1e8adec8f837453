// SPDX-License-Identifier: GPL-2.0
/* chains calls|signal|DEPTH: known chains of calls down to leaf(), with the C library below. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#define STEP static __attribute__((noinline)) void

/* A frame that takes two steps to make. On Arm, GCC 12's CFI is wrong between those. */
#ifdef __arm__
#define LARGE 400
#else
#define LARGE 70000
#endif

STEP leaf(int rounds)
{
	for (int i = 0; i < rounds; i++)
		__asm__ volatile("" : : "r"(i));
}

STEP variable_frame(int rounds)
{
	volatile char variable[rounds];

	for (int i = 0; i < rounds; i++) {
		leaf(rounds);
		variable[i] = 0;
	}
}

STEP large_frame(int rounds)
{
	volatile char large[LARGE];

	variable_frame(rounds);
	large[rounds] = 0;
}

STEP calls(int unused)
{
	for (int i = 0; i < 200000; i++)
		large_frame(2 + i % 4);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
STEP recurse(long depth)
{
	if (depth > 1)
		recurse(depth - 1);
	else
		leaf(5000000);
	__asm__ volatile("");
}

STEP interrupted(void)
{
	static char other_stack[200000];

	sigaltstack(&(stack_t){ .ss_sp = other_stack, .ss_size = sizeof(other_stack) }, NULL);
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = calls, .sa_flags = SA_ONSTACK }, NULL);
	sigaction(SIGUSR2, &(struct sigaction){ .sa_handler = calls, .sa_flags = SA_SIGINFO }, NULL);
	raise(SIGUSR1);
	raise(SIGUSR2);
}

int main(int argc, char **argv)
{
	if (!strcmp(argv[1], "calls"))
		calls(0);
	else if (!strcmp(argv[1], "signal"))
		interrupted();
	else
		recurse(strtol(argv[1], NULL, 10));
	return 0;
}
