// SPDX-License-Identifier: GPL-2.0
/* The model of soak.c's programs, which put their own numbers for the Xs. It needs no libc. */
#include <sys/syscall.h>

static __attribute__((noinline)) void spin_XXXXX(void)
{
	for (unsigned int turns = 0; turns < 3000000; turns++)
		asm volatile("");
}

void start(void)
{
	spin_XXXXX();
	asm volatile("syscall" : : "a"(SYS_exit), "D"(0));
}
