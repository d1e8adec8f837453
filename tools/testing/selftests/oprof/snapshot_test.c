// SPDX-License-Identifier: GPL-2.0
/* Snapshots carry what a reader needs to unwind: registers, stack and mappings. */
#include <elf.h>

#include "lib/stacks.h"
#include "lib/stream.h"
#include "lib/test.h"

#ifdef __x86_64__
#define MACHINE		EM_X86_64
#define DWARF_FP	6
#define DWARF_SP	7
#else
#define MACHINE		EM_AARCH64
#define DWARF_FP	29
#define DWARF_SP	31
#endif

#define MARK "a mark on the stack"

FIXTURE(snapshot) { };

FIXTURE_SETUP(snapshot)
{
	if (!HAVE_USER_FRAMES)
		SKIP(return, "snapshots are for x86 and arm64");
	begin_test();
	set("counters/0/frequency", "500");
	set("backtrace_depth", "32");
	set_number("filter/pid", getpid());
}

FIXTURE_TEARDOWN_PARENT(snapshot)
{
	restore_defaults();
}

static uintptr_t mark_address, frame_address;

DECLARE_RANGE(marked_spin);

/* Not a leaf, which on x86 may keep its variables below the stack pointer. */
LOCATED(marked_spin)
static void marked_spin(void)
{
	char mark[] = MARK;

	mark_address = (uintptr_t)mark;
	frame_address = (uintptr_t)__builtin_frame_address(0);
	asm volatile("" : : "r"(mark) : "memory");
	spin_in_frame(20 * turns_per_ms());
	asm volatile("" : : "r"(mark) : "memory");
}

static void step(void *stream)
{
	marked_spin();
	if (stream)
		drain_stream(stream, 1 << 20);
}

static bool in_marked_spin(const struct oprof_snapshot_record *snapshot)
{
	return snapshot->key.depth == 1 && snapshot->pc >= (uintptr_t)__start_code_marked_spin &&
	       snapshot->pc < (uintptr_t)__stop_code_marked_spin;
}

static unsigned int count_in_marked_spin(const struct stream *stream)
{
	const struct oprof_snapshot_record *snapshot = NULL;
	unsigned int count = 0;

	while ((snapshot = next_record(stream, snapshot, OPROF_RECORD_SNAPSHOT)))
		count += in_marked_spin(snapshot);
	return count;
}

static struct stream take_snapshots(unsigned int stack_size)
{
	struct stream stream = open_stream(O_NONBLOCK);

	set_number("user_stack_size", stack_size);
	start();
	/* On a busy host, most of a debug kernel's samples are its own. */
	for (int round = 0; round < ROUNDS_MAX && count_in_marked_spin(&stream) < 100; round++)
		repeat_for_samples(100, step, &stream);
	stop();
	drain_stream(&stream, 1 << 20);
	return stream;
}

static bool has_mark(const struct oprof_snapshot_record *snapshot)
{
	const char *copy = (const char *)(snapshot->frames + snapshot->key.depth);
	uint64_t at = mark_address - snapshot->sp;

	return at < snapshot->stack_size && at + sizeof(MARK) <= snapshot->stack_size &&
	       !memcmp(copy + at, MARK, sizeof(MARK));
}

/* The frame for @address, by the last mappings of the snapshot's CPU before it. */
static __u64 frame_by_mappings(const struct stream *stream,
			       const struct oprof_snapshot_record *snapshot, __u64 address)
{
	const struct oprof_mappings_record *next = NULL, *last = NULL;

	while ((next = next_record(stream, next, OPROF_RECORD_MAPPINGS)) &&
	       (const void *)next < (const void *)snapshot)
		if (next->cpu == snapshot->key.cpu)
			last = next;
	for (__u32 i = 0; last && i < last->count; i++)
		if (address >= last->mappings[i].start && address < last->mappings[i].end)
			return last->mappings[i].frame + address - last->mappings[i].start;
	return 0;
}

TEST_F(snapshot, has_the_registers_the_stack_and_the_mappings)
{
	const struct oprof_snapshot_record *snapshot = NULL;
	struct stream stream = take_snapshots(OPROF_USER_STACK_MAX);
	unsigned int all = 0, complete = 0;

	while ((snapshot = next_record(&stream, snapshot, OPROF_RECORD_SNAPSHOT))) {
		if (!in_marked_spin(snapshot))
			continue;
		all++;
		complete += has_mark(snapshot) && snapshot->regs[DWARF_FP] == frame_address;
		ASSERT_EQ(MACHINE, snapshot->machine);
		ASSERT_EQ(snapshot->sp, snapshot->regs[DWARF_SP]);
		ASSERT_EQ(snapshot->frames[0], frame_by_mappings(&stream, snapshot, snapshot->pc));
		ASSERT_FALSE(snapshot->key.flags & OPROF_SAMPLE_TRUNCATED);
		/* Only the part of the stack that is in use. */
		ASSERT_LT(snapshot->stack_size, 32768);
	}
	EXPECT_GT(all, 50);
	/* A few may be from the function's first and last instructions. */
	EXPECT_GE(complete, all * 9 / 10);
	EXPECT_EQ(get_number("stats/sample_stored"), samples_in(stream_profile(&stream)));
	EXPECT_TRUE(statistics_add_up());
}

/* Keeps an address in @code on the stack, as a call from there would. */
static void step_under(void *code)
{
	volatile spin_fn as_if_a_caller = slot_function(code, 1);

	marked_spin();
	as_if_a_caller(1);
}

TEST_F(snapshot, has_the_mappings_that_its_stack_needs_among_65000)
{
	const struct oprof_snapshot_record *snapshot = NULL;
	size_t page = getpagesize(), pages = 65000;
	char *crowd = mmap(NULL, (pages + 1) * page, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct stream stream = open_stream(O_NONBLOCK);
	unsigned int all = 0;
	char *code;

	write_code_file(SCRATCH "/above", 1);
	code = map_code_file(SCRATCH "/above", crowd + pages * page);
	for (size_t i = 0; i < pages; i += 2)
		ASSERT_EQ(0, mprotect(crowd + i * page, page, PROT_NONE));
	set_number("user_stack_size", 16384);
	start();
	repeat_for_samples(100, step_under, code);
	stop();
	drain_stream(&stream, 1 << 20);

	while ((snapshot = next_record(&stream, snapshot, OPROF_RECORD_SNAPSHOT))) {
		if (!in_marked_spin(snapshot))
			continue;
		all++;
		ASSERT_EQ(snapshot->frames[0], frame_by_mappings(&stream, snapshot, snapshot->pc));
		ASSERT_NE(NULL, find_image(&stream, SCRATCH "/above"));
		ASSERT_EQ((__u64)find_image(&stream, SCRATCH "/above")->id << 48 | SLOT_SIZE,
			  frame_by_mappings(&stream, snapshot, (uintptr_t)code + SLOT_SIZE));
	}
	EXPECT_GT(all, 25);
}

TEST_F(snapshot, is_marked_when_the_stack_is_longer_than_the_copy)
{
	const struct oprof_snapshot_record *snapshot = NULL;
	struct stream stream = take_snapshots(256);
	unsigned int all = 0;

	while ((snapshot = next_record(&stream, snapshot, OPROF_RECORD_SNAPSHOT))) {
		ASSERT_LE(snapshot->stack_size, 256);
		if (!in_marked_spin(snapshot))
			continue;
		all++;
		ASSERT_TRUE(snapshot->key.flags & OPROF_SAMPLE_TRUNCATED);
	}
	EXPECT_GT(all, 50);
}

TEST_F(snapshot, a_reader_that_stalls_loses_stacks_but_no_samples)
{
	struct stream stream = open_stream(0);
	char padding[200000] = { };

	asm volatile("" : : "r"(padding) : "memory");
	set_number("user_stack_size", OPROF_USER_STACK_MAX);
	start();
	while (!get_number("stats/snapshot_ring_full"))
		repeat_for_samples(100, step, NULL);
	stop();
	EXPECT_GE(get_number("stats/backtrace_truncated"), get_number("stats/snapshot_ring_full"));
	ASSERT_EQ(0, drain_stream(&stream, 1 << 20));
	EXPECT_EQ(get_number("stats/sample_received") - get_number("stats/sample_filtered"),
		  samples_in(stream_profile(&stream)));
	EXPECT_TRUE(statistics_add_up());
}

/* Splitting and joining many mappings has the kernel replace nodes of their tree. */
static void rewrite_mappings(void *stream)
{
	static char discarded[65536];
	size_t page = getpagesize(), pages = 128;
	char *memory = mmap(NULL, pages * page, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	for (size_t i = 0; i < pages; i += 2)
		mprotect(memory + i * page, page, PROT_NONE);
	for (size_t i = 0; i < pages; i += 8)
		munmap(memory + i * page, 8 * page);
	while (read(((struct stream *)stream)->fd, discarded, sizeof(discarded)) > 0)
		;
}

/* A walk of the tree that has interrupted its writer would retry for ever. */
TEST_F(snapshot, while_the_task_changes_its_mappings)
{
	struct stream stream = open_stream(O_NONBLOCK);

	set("counters/0/event", "TIMER:200000");
	set("user_stack_size", "256");
	start();
	repeat_for_samples(4000, rewrite_mappings, &stream);
	stop();
	EXPECT_TRUE(statistics_add_up());
}

TEST_HARNESS_MAIN
