// SPDX-License-Identifier: GPL-2.0
/*
 * Call stacks that are known in advance come back as they were, also on a CPU
 * that signs return addresses.
 *
 * Boot:
 * Boot: GUEST=arm64 CPU=max,pauth-impdef=on APPEND=SIGNED_RETURNS=1
 */
#include <math.h>
#include <sys/syscall.h>

#include "lib/stacks.h"
#include "lib/stream.h"
#include "lib/test.h"

FIXTURE(stacks) { };

FIXTURE_SETUP(stacks)
{
	begin_test();
	set("counters/0/frequency", "2000");
	set("backtrace_depth", "64");
}

FIXTURE_TEARDOWN_PARENT(stacks)
{
	restore_defaults();
}

DECLARE_RANGE(leaf);
DECLARE_RANGE(heavy);
DECLARE_RANGE(light);
DECLARE_RANGE(trunk);
DECLARE_RANGE(enter_kernel);

static bool return_was_signed;

LOCATED(leaf)
static FRAMED void leaf(unsigned long turns)
{
	void **record = __builtin_frame_address(0);

	return_was_signed |= record[1] != __builtin_return_address(0);
	spin_in_frame(turns);
}

LOCATED(heavy)
static FRAMED void heavy(unsigned long turns)
{
	leaf(3 * turns);
}

LOCATED(light)
static FRAMED void light(unsigned long turns)
{
	leaf(turns);
}

/* Rounds of uneven length, so that the sampling cannot fall into step with them. */
LOCATED(trunk)
static FRAMED void trunk(void *unused)
{
	for (int round = 0; round < 10; round++) {
		unsigned long turns = turns_per_ms() / 8 + random() % (turns_per_ms() / 2);

		heavy(turns);
		light(turns);
	}
}

/* By samples, not weight: one stall of the host makes one sample very heavy. */
static uint64_t samples_through(const struct stream *stream, struct range branch)
{
	const struct range path[] = { RANGE_OF(leaf), branch, RANGE_OF(trunk) };
	const struct oprof_samples_record *record = NULL;
	__u16 image = find_image(stream, own_program())->id;
	uint64_t samples = 0;

	while ((record = next_record(stream, record, OPROF_RECORD_SAMPLES))) {
		size_t i = 0;

		while (i < ARRAY_SIZE(path) && i < record->key.depth &&
		       OPROF_FRAME_IMAGE(record->frames[i]) == image &&
		       OPROF_FRAME_OFFSET(record->frames[i]) >= path[i].start &&
		       OPROF_FRAME_OFFSET(record->frames[i]) < path[i].end)
			i++;
		if (i == ARRAY_SIZE(path))
			samples += record->samples;
	}
	return samples;
}

TEST_F(stacks, a_known_tree)
{
	struct range in_heavy[] = { RANGE_OF(trunk), RANGE_OF(heavy), RANGE_OF(leaf), { } };
	struct range in_light[] = { RANGE_OF(trunk), RANGE_OF(light), RANGE_OF(leaf), { } };
	uint64_t in_leaf, heavy_samples, light_samples;
	struct stacks *stacks;
	struct stream stream;
	double share;

	if (!HAVE_USER_FRAMES)
		SKIP(return, "this ABI has no chain of frames");
	start();
	for (int round = 0; round < ROUNDS_MAX && samples_in(read_profile(), .image = own_program(),
							     .within = RANGE_OF(leaf)) < 3000; round++)
		repeat_for_samples(1000, trunk, NULL);
	stop();
	EXPECT_EQ(!!getenv("SIGNED_RETURNS"), return_was_signed);

	/* The leaf's first and last instructions are outside its frame. */
	in_leaf = weight_in(read_profile(), .image = own_program(), .within = RANGE_OF(leaf));
	stacks = read_stacks();
	EXPECT_GT(weight_ending(stacks, in_heavy), 0);
	EXPECT_GT(weight_ending(stacks, in_light), 0);
	EXPECT_LE(weight_ending(stacks, in_heavy) + weight_ending(stacks, in_light), in_leaf);
	EXPECT_EQ(in_leaf, weight_ending(stacks, in_heavy + 2));

	stream = open_stream(0);
	ASSERT_EQ(0, drain_stream(&stream, 65536));
	in_leaf = samples_in(stream_profile(&stream), .image = own_program(),
			     .within = RANGE_OF(leaf));
	heavy_samples = samples_through(&stream, RANGE_OF(heavy));
	light_samples = samples_through(&stream, RANGE_OF(light));
	share = percent(heavy_samples, in_leaf);
	TH_LOG("of %" PRIu64 " samples, %.1f%% through heavy() and %.1f%% through light()",
	       in_leaf, share, percent(light_samples, in_leaf));
	ASSERT_GT(in_leaf, 2000);
	EXPECT_GE(heavy_samples + light_samples, in_leaf * 99 / 100);
	/* Five standard deviations. */
	EXPECT_TRUE(fabs(share - 75) < 5 * sqrt(75.0 * 25 / (double)in_leaf));
}

/* syscall() has no frame record, so the chain skips this function. */
static FRAMED __attribute__((noinline, used)) void write_turns(int fd, const char *turns)
{
	if (syscall(SYS_write, fd, turns, strlen(turns)) < 0)
		exit(KSFT_FAIL);
}

LOCATED(enter_kernel)
static FRAMED void enter_kernel(void *fd)
{
	write_turns(*(int *)fd, format("%lu", 20 * turns_per_ms()));
}

static bool is_whole(const struct stack *stack)
{
	size_t first_kernel = 1;
	bool from_caller = !HAVE_USER_FRAMES;

	for (; !strstr(stack->frames[first_kernel], "_[k]"); first_kernel++)
		from_caller |= frame_within(stack->frames[first_kernel], own_program(),
					    RANGE_OF(enter_kernel));
	for (size_t i = first_kernel; i < stack->depth; i++)
		if (!strstr(stack->frames[i], "_[k]") || strstr(stack->frames[i], "oprof_"))
			return false;
	return from_caller && frame_index(stack, "ksys_write_[k]") > 0 &&
	       frame_index(stack, "vfs_write_[k]") == frame_index(stack, "ksys_write_[k]") + 1 &&
	       frame_index(stack, "param_attr_store_[k]") > frame_index(stack, "vfs_write_[k]");
}

static struct stack *stacks_in_module(const char *module)
{
	int fd;

	load_module(module);
	fd = open_file(format("/sys/module/%s/parameters/turns", module), O_WRONLY);
	start();
	repeat_for_samples(300, enter_kernel, &fd);
	stop();
	close(fd);
	unload_module(module);
	return read_stacks()->rows;
}

TEST_F(stacks, through_a_system_call_into_a_module)
{
	uint64_t whole = 0, all = 0;

	for (struct stack *stack = stacks_in_module("test_spin_a"); stack->depth; stack++) {
		if (strcmp(stack->frames[stack->depth - 1], "spin_in_a[test_spin_a]_[k]"))
			continue;
		all += stack->weight;
		if (is_whole(stack))
			whole += stack->weight;
		else
			print_stack(stack);
	}
	TH_LOG("by %s, %.1f%% whole", get_field("counters/0/status", "source"),
	       percent(whole, all));
	EXPECT_GT(all, 0);
	EXPECT_EQ(all, whole);
}

TEST_F(stacks, have_no_gap_where_the_unwinder_gives_up)
{
	unsigned int found = 0;

	for (struct stack *stack = stacks_in_module("test_spin_b"); stack->depth; stack++) {
		if (strcmp(stack->frames[stack->depth - 1], "spin_in_b[test_spin_b]_[k]"))
			continue;
		found++;
		EXPECT_TRUE(is_whole(stack) || (frame_index(stack, "[truncated]") == 1 &&
						strstr(stack->frames[2], "_[k]")))
			print_stack(stack);
	}
	EXPECT_GT(found, 0);
}

TEST_F(stacks, start_with_the_event_when_there_are_several)
{
	uint64_t by_timer = 0;

	set("counters/0/event", BRISK_TIMER);
	set("counters/1/event", "page-faults:1");
	start();
	fault_pages(10);
	spin_for_samples(100);
	stop();
	for (struct stack *stack = read_stacks()->rows; stack->depth; stack++) {
		if (!strcmp(stack->frames[0], "TIMER"))
			by_timer += stack->weight;
		else
			EXPECT_STREQ("page-faults", stack->frames[0]);
	}
	EXPECT_EQ(weight_in(read_profile(), .event = "TIMER"), by_timer);
}

#ifdef __x86_64__
TEST_F(stacks, of_a_32_bit_task)
{
	const char *program = SCRATCH "/chain_i386";
	uint64_t whole = 0, all = 0;
	uint32_t offsets[4];
	FILE *file;

	shell("cp $(which chain_i386) " SCRATCH);
	start();
	shell(format("%s >%s/offsets", program, SCRATCH));
	stop();
	file = fopen(SCRATCH "/offsets", "r");
	ASSERT_TRUE(file && fread(offsets, sizeof(offsets), 1, file) == 1);
	fclose(file);

	/* It has written three return addresses, outermost first, and its loop's address. */
	for (struct stack *stack = read_stacks()->rows; stack->depth; stack++) {
		bool right = stack->depth == 5;

		if (!frame_within(stack->frames[stack->depth - 1], program,
				  (struct range){ offsets[3], offsets[3] + 5 }))
			continue;
		for (int i = 0; i < 3 && right; i++)
			right = frame_within(stack->frames[1 + i], program,
					     (struct range){ offsets[i] - 1, offsets[i] });
		all += stack->weight;
		if (right)
			whole += stack->weight;
		else
			print_stack(stack);
	}
	EXPECT_GT(all, 0);
	EXPECT_EQ(all, whole);
}
#endif

TEST_HARNESS_MAIN
