// SPDX-License-Identifier: GPL-2.0
/*
 * jit_steps STEPS MILLISECONDS NAME: make the functions NAME_0, NAME_1 and so on in
 * turn, list each in /tmp/perf-PID.map, and run it for that much CPU time, counted
 * as burn does. With a NAME that starts with "late", list them only at the end.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "lib/code.h"

DECLARE_RANGE(count_down);

LOCATED(count_down)
static void count_down(unsigned long turns)
{
	while (turns--)
		asm volatile("");
}

static void run(void (*function)(unsigned long turns), long milliseconds)
{
	for (clock_t last = clock() / 1000, now; milliseconds > 0; last = now) {
		function(100000);
		now = clock() / 1000;
		milliseconds -= now != last;
	}
}

int main(int argc, char **argv)
{
	size_t size = (uintptr_t)__stop_code_count_down - (uintptr_t)__start_code_count_down;
	char path[64], *code;
	long steps;
	FILE *map;

	if (argc != 4)
		errx(EXIT_FAILURE, "usage: jit_steps STEPS MILLISECONDS NAME");
	steps = strtol(argv[1], NULL, 10);
	code = mmap(NULL, steps * SLOT_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC,
		    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	map = fopen(path, "a");
	if (code == MAP_FAILED || !map)
		err(EXIT_FAILURE, "cannot begin");

	for (long i = 0; i < steps; i++, code += SLOT_SIZE) {
		memcpy(code, __start_code_count_down, size);
		__builtin___clear_cache(code, code + size);
		fprintf(map, "%lx %zx %s_%ld\n", (unsigned long)code, size, argv[3], i);
		if (strncmp(argv[3], "late", 4))
			fflush(map);
		run((void (*)(unsigned long))code, strtol(argv[2], NULL, 10));
	}
	return fclose(map);
}
