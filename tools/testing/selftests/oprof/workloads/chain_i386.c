// SPDX-License-Identifier: GPL-2.0
/*
 * A 32-bit program without a C library. It spins three calls deep, and then
 * writes the file offsets of the three return addresses and of its loop.
 */
#define SYS_EXIT	1
#define SYS_WRITE	4
#define TURNS		100000000

/* Where the linker puts the start of the file. */
#define BASE		0x8048000

static unsigned int offsets[4];

#define OFFSET(address) ((unsigned long)(address) - BASE)

static __attribute__((noinline, used)) void inner(void)
{
	unsigned int turns = TURNS, loop;

	offsets[2] = OFFSET(__builtin_return_address(0));
	asm volatile("movl $1f, %1; 1: subl $1, %0; jnz 1b"
		     : "+r"(turns), "=&r"(loop) : "r"(__builtin_frame_address(0)));
	offsets[3] = OFFSET(loop);
}

static __attribute__((noinline, used)) void middle(void)
{
	offsets[1] = OFFSET(__builtin_return_address(0));
	inner();
}

static __attribute__((noinline, used)) void outer(void)
{
	offsets[0] = OFFSET(__builtin_return_address(0));
	middle();
}

static __attribute__((used)) void finish(void)
{
	int call = SYS_WRITE;

	asm volatile("int $0x80" : "+a"(call) : "b"(1), "c"(offsets), "d"(sizeof(offsets))
		     : "memory");
	asm volatile("int $0x80" : : "a"(SYS_EXIT), "b"(0));
}

/* As in a C library, a null frame pointer ends the chain. */
asm(".text; .globl _start; _start: xorl %ebp, %ebp; call outer; call finish");
