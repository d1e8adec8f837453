/* SPDX-License-Identifier: GPL-2.0 */
/* Making call stacks, and finding them again in "stacks". */
#ifndef OPROF_TEST_STACKS_H
#define OPROF_TEST_STACKS_H

#include "profile.h"

#ifdef __mips__
#define HAVE_USER_FRAMES false
#else
#define HAVE_USER_FRAMES true
#endif

/* On a CPU with pointer authentication, such a function's return address is signed. */
#ifdef __aarch64__
#define FRAMED __attribute__((target("branch-protection=pac-ret+leaf")))
#else
#define FRAMED
#endif

/* Spin in the calling function, which gets a frame record even if it is a leaf. */
#define spin_in_frame(turns) do {						\
	for (unsigned long left = (turns); left; left--)			\
		asm volatile("" : : "r"(__builtin_frame_address(0)) : "memory");	\
} while (0)

/* Whether a user frame is in that range of that file. */
bool frame_within(const char *frame, const char *image, struct range range);
/* Where the frame is, or 0. */
size_t frame_index(const struct stack *stack, const char *frame);
/* Of the stacks that end in these ranges of the test's program. An empty range is last. */
uint64_t weight_ending(const struct stacks *stacks, const struct range *path);
void print_stack(const struct stack *stack);

#endif /* OPROF_TEST_STACKS_H */
