// SPDX-License-Identifier: GPL-2.0
/* A 32-bit program without a C library, which makes system calls through its vDSO. */
#define AT_SYSINFO	32
#define SYS_EXIT	1
#define SYS_GETPPID	64
#define TURNS		300000

static __attribute__((noinline, used)) void call_often(const unsigned long *stack)
{
	stack += stack[0] + 2;
	while (*stack++)
		;
	while (stack[0] != AT_SYSINFO)
		stack += 2;

	for (int i = 0; i <= TURNS; i++) {
		int number = i < TURNS ? SYS_GETPPID : SYS_EXIT;

		asm volatile("call *%1" : "+a"(number) : "S"(stack[1]), "b"(0) : "memory");
	}
}

asm(".globl _start; _start: push %esp; call call_often");
