// SPDX-License-Identifier: GPL-2.0
/*
 * A JIT that writes a jitdump. "first" and "second" take turns at one address, each
 * under a caller of its own name. "steady" stays put, and "moved" runs in two places.
 */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "symbols/jitdump.h"
#include "util/clock.h"

#define TURNS 40000000

/* A frame, around "dec %rdi; jnz". */
static const u8 loop[] = { 0x55, 0x48, 0x89, 0xe5, 0x48, 0xff, 0xcf, 0x75, 0xfb, 0x5d, 0xc3 };
static FILE *dump;
static u64 serial;

static void load(const char *name, u8 *at)
{
	struct jitdump_load record = {
		{ JITDUMP_LOAD, sizeof(record) + strlen(name) + 1 + sizeof(loop), clock_ns(CLOCK_MONOTONIC) },
		.address = (uintptr_t)at, .size = sizeof(loop), .serial = ++serial,
	};

	memcpy(at, loop, sizeof(loop));
	fwrite(&record, sizeof(record), 1, dump);
	fwrite(name, strlen(name) + 1, 1, dump);
	fwrite(loop, sizeof(loop), 1, dump);
	fflush(dump);
}

static void move_last(const u8 *from, u8 *to)
{
	struct jitdump_move record = {
		{ JITDUMP_MOVE, sizeof(record), clock_ns(CLOCK_MONOTONIC) },
		.old_address = (uintptr_t)from, .address = (uintptr_t)to, .size = sizeof(loop),
		.serial = serial,
	};

	memcpy(to, from, sizeof(loop));
	fwrite(&record, sizeof(record), 1, dump);
	fflush(dump);
}

#define CALLER(name)							\
	static __attribute__((noinline)) void call_##name(const u8 *code)	\
	{								\
		((void (*)(long))code)(TURNS);				\
		__asm__ volatile("# " #name);				\
	}
CALLER(first)
CALLER(second)
CALLER(steady)
CALLER(moved)

int main(void)
{
	struct jitdump_header header = { JITDUMP_MAGIC, JITDUMP_VERSION, sizeof(header), .pid = getpid() };
	u8 *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char path[64];

	snprintf(path, sizeof(path), "/tmp/" JITDUMP_NAME, header.pid);
	dump = fopen(path, "w");
	if (!dump || code == MAP_FAILED)
		return 1;
	fwrite(&header, sizeof(header), 1, dump);
	load("steady", code + 64);
	load("moved", code + 128);
	call_moved(code + 128);
	move_last(code + 128, code + 192);
	call_moved(code + 192);
	for (int i = 0; i < 3; i++) {
		load("first", code);
		call_first(code);
		load("second", code);
		call_second(code);
		call_steady(code + 64);
	}
	return 0;
}
