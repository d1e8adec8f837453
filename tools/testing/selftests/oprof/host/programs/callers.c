// SPDX-License-Identifier: GPL-2.0
/* _start, outer, middle, leaf: a chain that needs no C library, for any architecture. */
#define STEP static __attribute__((noinline)) void

STEP leaf(int rounds)
{
	for (int i = 0; i < rounds; i++)
		__asm__ volatile("" : : "r"(i));
}

STEP middle(int rounds)
{
	volatile char variable[rounds];

	for (int i = 0; i < rounds; i++) {
		leaf(rounds);
		variable[i] = 0;
	}
}

STEP outer(int rounds)
{
	for (int i = 0; i < 100000; i++)
		middle(rounds + i % 4);
}

void _start(void);

void _start(void)
{
#ifdef __aarch64__
	__asm__(".cfi_undefined x30");
	outer(4);
	__asm__ volatile("mov x0, 0; mov x8, 93; svc 0");
#else
	__asm__(".cfi_undefined eip");
	outer(4);
	__asm__ volatile("int $0x80" : : "a"(1), "b"(0));
#endif
}
