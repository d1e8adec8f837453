// SPDX-License-Identifier: GPL-2.0
/*
 * burn MILLISECONDS [NAME]: use that much CPU time in one small loop, perhaps under
 * another command name. A gap in which an emulator's host ran something else counts
 * as one millisecond, so there are about as many samples however busy the host is.
 */
#include <err.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <time.h>

static __attribute__((noinline)) void burn_a_while(void)
{
	for (unsigned int turns = 0; turns < 100000; turns++)
		asm volatile("");
}

static long milliseconds_used(void)
{
	struct timespec used;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
	return used.tv_sec * 1000 + used.tv_nsec / 1000000;
}

int main(int argc, char **argv)
{
	long left, last;

	if (argc < 2)
		errx(EXIT_FAILURE, "usage: burn MILLISECONDS [NAME]");
	if (argc > 2)
		prctl(PR_SET_NAME, argv[2]);

	left = strtol(argv[1], NULL, 10);
	for (last = milliseconds_used(); left > 0;) {
		long now;

		burn_a_while();
		now = milliseconds_used();
		left -= now != last;
		last = now;
	}
	return EXIT_SUCCESS;
}
