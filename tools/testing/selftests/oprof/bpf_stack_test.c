// SPDX-License-Identifier: GPL-2.0
/*
 * A stack that is taken in a BPF program, which has no unwind data, still reaches
 * user mode. The program is a long seccomp filter.
 *
 * Guests: x86 x86-old
 */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "lib/stacks.h"
#include "lib/test.h"

#define FILTER_LENGTH	4000

FIXTURE(bpf) { };

FIXTURE_SETUP(bpf)
{
	begin_test();
	set("backtrace_depth", "32");
}

FIXTURE_TEARDOWN_PARENT(bpf)
{
	restore_defaults();
}

static void call_often(void *unused)
{
	for (int i = 0; i < 500; i++)
		syscall(SYS_getppid);
}

TEST_F(bpf, a_stack_through_a_program_has_its_user_frames)
{
	static struct sock_filter code[FILTER_LENGTH] = {
		/* Reading an argument keeps seccomp from caching the verdict. */
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args)),
	};
	uint64_t all = 0, whole = 0;

	for (int i = 1; i < FILTER_LENGTH - 1; i++)
		code[i] = (struct sock_filter)BPF_STMT(BPF_ALU | BPF_DIV | BPF_K, 3);
	code[FILTER_LENGTH - 1] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
	ASSERT_EQ(0, prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
			   &(struct sock_fprog){ FILTER_LENGTH, code }));
	start();
	repeat_for_samples(400, call_often, NULL);
	stop();

	for (struct stack *stack = read_stacks()->rows; stack->depth; stack++) {
		const char *leaf = stack->frames[stack->depth - 1];

		if (strcmp(stack->frames[0], SELF) ||
		    (strcmp(leaf, "[unknown]_[k]") && strncmp(leaf, "bpf_prog_", 9)))
			continue;
		all += stack->weight;
		for (size_t i = 1; i < stack->depth; i++) {
			if (strstr(stack->frames[i], own_program())) {
				whole += stack->weight;
				break;
			}
		}
	}
	TH_LOG("%.1f%% of %" PRIu64 " ms in the program", percent(whole, all), all / 1000000);
	EXPECT_GT(all, 100000000);
	EXPECT_TRUE(percent(whole, all) >= 95);
}

TEST_HARNESS_MAIN
