// SPDX-License-Identifier: GPL-2.0
/* ping_pong SWITCHES: two processes take turns on one CPU, each waiting ten calls deep. */
#include <err.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define DEPTH 10

/* NOLINTNEXTLINE(misc-no-recursion) */
static __attribute__((noinline)) void play(int from, int to, unsigned long turns, int depth)
{
	char ball = 0;

	if (depth)
		play(from, to, turns, depth - 1);
	while (!depth && turns--)
		if (read(from, &ball, 1) != 1 || write(to, &ball, 1) != 1)
			err(EXIT_FAILURE, "the other has left");
	/* No tail call. */
	asm volatile("");
}

int main(int argc, char **argv)
{
	int ping[2], pong[2];
	unsigned long turns;
	cpu_set_t one;

	if (argc < 2)
		errx(EXIT_FAILURE, "usage: ping_pong SWITCHES");
	turns = strtoul(argv[1], NULL, 0) / 2;
	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	if (sched_setaffinity(0, sizeof(one), &one) || pipe(ping) || pipe(pong) ||
	    write(ping[1], "", 1) != 1)
		err(EXIT_FAILURE, "setting up");
	if (fork())
		play(ping[0], pong[1], turns, DEPTH);
	else
		play(pong[0], ping[1], turns, DEPTH);
	wait(NULL);
	return EXIT_SUCCESS;
}
