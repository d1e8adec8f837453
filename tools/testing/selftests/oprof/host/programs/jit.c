// SPDX-License-Identifier: GPL-2.0
/* jit NAME: run a loop in anonymous memory, under that name in a JIT map; then call the vDSO. */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define CODE_SIZE 4096

/* Count the first argument down to zero. */
#ifdef __aarch64__
static const unsigned int loop[] = { 0xf1000400, 0x54ffffe1, 0xd65f03c0 };
#else
static const unsigned char loop[] = { 0x48, 0xff, 0xcf, 0x75, 0xfb, 0xc3 };
#endif

int main(int argc, char **argv)
{
	char *code = mmap(NULL, CODE_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct timespec resolution;
	char path[64];
	FILE *map;

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	map = fopen(path, "w");
	if (code == MAP_FAILED || !map)
		return 1;
	memcpy(code, loop, sizeof(loop));
	__builtin___clear_cache(code, code + sizeof(loop));
	fprintf(map, "%lx %zx %s\n", (unsigned long)code, sizeof(loop), argv[argc - 1]);
	fclose(map);

	((void (*)(unsigned long))code)(20000000);
	for (int i = 0; i < 500000; i++)
		clock_getres(CLOCK_MONOTONIC, &resolution);
	return 0;
}
