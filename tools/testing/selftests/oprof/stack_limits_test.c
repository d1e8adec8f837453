// SPDX-License-Identifier: GPL-2.0
/* Stacks that are too deep or make no sense are cut short, and cost no samples. */
#include "lib/stacks.h"
#include "lib/test.h"

#define DEPTH		127
#define RECURSION	500

FIXTURE(limit) { };

FIXTURE_SETUP(limit)
{
	if (!HAVE_USER_FRAMES)
		SKIP(return, "this ABI has no chain of frames");
	begin_test();
	set("counters/0/frequency", "1000");
	set_number("backtrace_depth", DEPTH);
}

FIXTURE_TEARDOWN_PARENT(limit)
{
	restore_defaults();
}

DECLARE_RANGE(bottom);
DECLARE_RANGE(under_false_frame);

LOCATED(bottom)
static FRAMED void bottom(void)
{
	spin_in_frame(20 * turns_per_ms());
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static FRAMED __attribute__((noinline, used)) void recurse(int levels)
{
	if (levels)
		recurse(levels - 1);
	else
		bottom();
	asm volatile("");
}

static void recursion_step(void *unused)
{
	recurse(RECURSION);
}

/* The weight of the leaf's stacks, which must all be there, by number of frames. */
struct leaf_stacks {
	uint64_t all, marked;
	size_t deepest;
};

static struct leaf_stacks stacks_of(struct __test_metadata *_metadata, struct range leaf)
{
	struct profile *profile = read_profile();
	struct leaf_stacks found = { };

	for (struct stack *stack = read_stacks()->rows; stack->depth; stack++) {
		bool marked = !strcmp(stack->frames[1], "[truncated]");

		if (!frame_within(stack->frames[stack->depth - 1], own_program(), leaf))
			continue;
		found.all += stack->weight;
		found.marked += marked ? stack->weight : 0;
		if (stack->depth - 1 - marked > found.deepest)
			found.deepest = stack->depth - 1 - marked;
	}
	EXPECT_GT(found.all, 0);
	EXPECT_EQ(weight_in(profile, .image = own_program(), .within = leaf), found.all);
	EXPECT_EQ(get_number("stats/sample_received"), samples_in(profile));
	return found;
}

TEST_F(limit, a_deep_recursion_is_cut_and_marked)
{
	static const unsigned int depths[] = { 1, 2, 14, DEPTH };

	for (size_t i = 0; i < ARRAY_SIZE(depths); i++) {
		struct leaf_stacks found;

		set("reset", "1");
		set_number("backtrace_depth", depths[i]);
		start();
		repeat_for_samples(100, recursion_step, NULL);
		stop();
		found = stacks_of(_metadata, RANGE_OF(bottom));
		EXPECT_EQ(depths[i], found.deepest);
		EXPECT_EQ(found.all, found.marked);
		EXPECT_GE(get_number("stats/backtrace_truncated"),
			  samples_in(read_profile(), .image = own_program(),
				     .within = RANGE_OF(bottom)));
	}
}

/* Ends the chain properly, which a C library without frame pointers does not. */
static void shallow_step(void *unused)
{
	uintptr_t *record = __builtin_frame_address(0);
	uintptr_t link = __atomic_exchange_n(record, 0, __ATOMIC_SEQ_CST);

	recurse(20);
	__atomic_store_n(record, link, __ATOMIC_SEQ_CST);
}

TEST_F(limit, a_stack_that_fits_is_not_marked)
{
	struct leaf_stacks found;

	start();
	repeat_for_samples(100, shallow_step, NULL);
	stop();
	found = stacks_of(_metadata, RANGE_OF(bottom));
	EXPECT_GT(found.deepest, 22);
	EXPECT_EQ(0, found.marked);
}

#define ITSELF 2

/* Spins with its frame record's link to the caller's replaced. */
LOCATED(under_false_frame)
static FRAMED void under_false_frame(void *link)
{
	uintptr_t *record = __builtin_frame_address(0), false_link = *(uintptr_t *)link;
	uintptr_t true_link = __atomic_load_n(record, __ATOMIC_RELAXED);
	unsigned long turns = 20 * turns_per_ms();

	__atomic_store_n(record, false_link == ITSELF ? (uintptr_t)record : false_link,
			 __ATOMIC_SEQ_CST);
	spin_in_frame(turns);
	__atomic_store_n(record, true_link, __ATOMIC_SEQ_CST);
}

TEST_F(limit, looping_and_wild_chains)
{
	void *forbidden = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	uintptr_t noise[512], cycle[4];
	uintptr_t links[] = {
		ITSELF, (uintptr_t)cycle, (uintptr_t)noise, (uintptr_t)noise + 3, 1,
		(uintptr_t)forbidden, -16UL, -4096UL, 1UL << (8 * sizeof(long) - 1),
	};

	cycle[0] = (uintptr_t)&cycle[2];
	cycle[2] = (uintptr_t)&cycle[0];
	cycle[1] = (uintptr_t)bottom + 1;
	cycle[3] = (uintptr_t)bottom + 1;
	for (size_t i = 0; i < ARRAY_SIZE(noise); i++)
		noise[i] = i % 2 ? (uintptr_t)random() : (uintptr_t)&noise[(i + 2) % 512];

	for (size_t i = 0; i < ARRAY_SIZE(links); i++) {
		set("reset", "1");
		start();
		repeat_for_samples(50, under_false_frame, &links[i]);
		stop();
		/* No deeper than its true stack: a chain that loops is not followed round. */
		EXPECT_LT(stacks_of(_metadata, RANGE_OF(under_false_frame)).deepest, 16)
			TH_LOG("with a link to %#" PRIxPTR, links[i]);
	}
}

TEST_F(limit, a_hot_stack_that_starts_late_appears_with_a_tiny_table)
{
	struct range in_bottom[] = { RANGE_OF(bottom), { } };
	uint64_t samples, lost, stored;
	struct profile *profile;

	set("cpu_buffer_size", "1");
	set("counters/0/kernel", "0");
	set_number("filter/pid", getpid());
	start();
	spin_widely_for_samples(map_many_slots(SCRATCH "/wide", WIDE_SLOTS), 1000);
	lost = get_number("stats/sample_lost_overflow");
	stored = stored_on_time();
	/* Asking for the count is work too, so it is done seldom. */
	for (int round = 0; round < ROUNDS_MAX && stored_on_time() < stored + 500; round++)
		for (double until = now_seconds() + 1; now_seconds() < until;)
			shallow_step(NULL);
	stop();
	lost = get_number("stats/sample_lost_overflow") - lost;
	stored = stored_on_time() - stored;

	profile = read_profile();
	samples = samples_in(profile, .image = own_program(), .within = RANGE_OF(bottom));
	TH_LOG("%" PRIu64 " of %" PRIu64 " samples", samples, stored);
	/* Its few rows fit, however late the worker is. The rest are of asking for the count. */
	EXPECT_EQ(0, lost);
	EXPECT_TRUE(percent(samples, stored) >= 95);
	EXPECT_EQ(weight_in(profile, .image = own_program(), .within = RANGE_OF(bottom)),
		  weight_ending(read_stacks(), in_bottom));
	EXPECT_TRUE(statistics_add_up());
}

TEST_HARNESS_MAIN
