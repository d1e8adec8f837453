// SPDX-License-Identifier: GPL-2.0
#include <link.h>

#include "selftest/work.h"

#if defined(__x86_64__) || defined(__i386__)
#define LOOP "1: nop; nop; sub $1, %0; jnz 1b"
#elif defined(__aarch64__) || (defined(__arm__) && !defined(__thumb__)) || defined(__thumb2__)
#define LOOP "1: nop; nop; subs %0, %0, #1; bne 1b"
#elif defined(__mips__) && !defined(__mips16)
#define LOOP ".set push; .set noreorder; 1: addiu %0, %0, -1; nop; bnez %0, 1b; nop; .set pop"
#elif defined(__riscv)
#define LOOP "1: nop; nop; addi %0, %0, -1; bnez %0, 1b"
#endif

#ifdef LOOP
const unsigned int instructions_per_turn = 4;
#else
const unsigned int instructions_per_turn;
#endif

static inline __attribute__((__always_inline__)) void spin(unsigned long turns)
{
#ifdef LOOP
	asm volatile(LOOP : "+r"(turns) : : "cc");
#else
	while (turns--)
		asm volatile("");
#endif
}

/* The loops are aligned alike, since on many CPUs that decides their speed. */
#define __alone_in(name) __attribute__((__noinline__, __section__(#name), __aligned__(64)))

__alone_in(oprof_first) void first_loop(unsigned long turns)
{
	spin(turns);
}

__alone_in(oprof_second) void second_loop(unsigned long turns)
{
	spin(turns);
}

__alone_in(oprof_descend) void descend(unsigned int depth, unsigned long turns)
{
	if (depth > 1)
		descend(depth - 1, turns);
	else
		spin(turns);
	/* This forces a frame pointer whatever the flags, and rules out a tail call. */
	asm volatile("" : : "r"(__builtin_frame_address(0)));
}

/* The first object is the program itself. */
static int to_file_offsets(struct dl_phdr_info *object, size_t size, void *data)
{
	struct extent *extent = data;

	for (unsigned int i = 0; i < object->dlpi_phnum; i++) {
		typeof(object->dlpi_phdr) segment = &object->dlpi_phdr[i];
		u64 address = object->dlpi_addr + segment->p_vaddr;

		if (segment->p_type == PT_LOAD && extent->start - address < segment->p_filesz) {
			extent->start += segment->p_offset - address;
			extent->end += segment->p_offset - address;
			break;
		}
	}
	return 1;
}

static struct extent extent_of(const char *start, const char *end)
{
	struct extent extent = { (uintptr_t)start, (uintptr_t)end };

	dl_iterate_phdr(to_file_offsets, &extent);
	return extent;
}

struct extent first_loop_extent(void)
{
	return extent_of(__start_oprof_first, __stop_oprof_first);
}

struct extent second_loop_extent(void)
{
	return extent_of(__start_oprof_second, __stop_oprof_second);
}

struct extent descend_extent(void)
{
	return extent_of(__start_oprof_descend, __stop_oprof_descend);
}
