// SPDX-License-Identifier: GPL-2.0
/* The unwinder against libgcc's, on snapshots that this x86-64 process takes of itself. */
#include <elf.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unwind.h>

#include "kselftest_harness.h"

#undef ARRAY_SIZE
#undef __printf
#undef __noreturn
#include "programs/tables.h"
#include "sample/unwind/rules.h"

#define STACK_MAX	65536
#define DEPTH_MAX	256
#define SAMPLES		100

static struct unwinder *unwinder;
static struct oprof_mappings_record *space;
static struct oprof_snapshot_record *snapshot;
static u64 expected[DEPTH_MAX], frames[DEPTH_MAX];
static u32 expected_depth;
static int memory;
static volatile sig_atomic_t taken;

static void describe_self(bool with_files)
{
	static struct known_images known;

	unwinder = unwinder_new();
	space = calloc(1, sizeof(*space) + MAPPINGS_MAX * sizeof(*space->mappings));
	snapshot = calloc(1, sizeof(*snapshot) + sizeof(u64) + STACK_MAX);
	memory = open("/proc/self/mem", O_RDONLY);
	known.are_unreadable = !with_files;
	read_mappings(unwinder, &known, "/proc/self/maps", space);
}

static _Unwind_Reason_Code note_frame(struct _Unwind_Context *context, void *unused)
{
	int was_interrupted;
	u64 pc = _Unwind_GetIPInfo(context, &was_interrupted);

	if (pc && (expected_depth || pc == snapshot->pc) && expected_depth < DEPTH_MAX)
		expected[expected_depth++] = frame_at(space, pc - !was_interrupted);
	return _URC_NO_REASON;
}

static void take_snapshot(int signal, siginfo_t *info, void *context)
{
	static const int dwarf_order[] = {
		REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
		REG_R9, REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP,
	};
	const greg_t *regs = ((ucontext_t *)context)->uc_mcontext.gregs;

	if (taken)
		return;
	snapshot->machine = EM_X86_64;
	snapshot->nr_regs = ARRAY_SIZE(dwarf_order);
	for (size_t i = 0; i < ARRAY_SIZE(dwarf_order); i++)
		snapshot->regs[i] = regs[dwarf_order[i]];
	snapshot->pc = regs[REG_RIP];
	snapshot->sp = regs[REG_RSP];
	snapshot->key.depth = 1;
	snapshot->frames[0] = frame_at(space, snapshot->pc);
	snapshot->stack_size = pread(memory, &snapshot->frames[1], STACK_MAX, snapshot->sp);
	expected_depth = 0;
	_Unwind_Backtrace(note_frame, NULL);
	taken = 1;
}

static int slow_compare(const void *left, const void *right)
{
	char text[64];

	snprintf(text, sizeof(text), "%f", tgamma(*(const int *)left % 9 + 1.5));
	return strtod(text, NULL) < *(const int *)right;
}

/* Passes through PLT stubs, libm, and libc calling back. */
static void work_in_libraries(int unused)
{
	int numbers[] = { 5, 3, 8, 1, 9, 2, 7 };

	while (!taken)
		qsort(numbers, ARRAY_SIZE(numbers), sizeof(*numbers), slow_compare);
}

static void work_in_a_signal_handler(int unused)
{
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = work_in_libraries }, NULL);
	raise(SIGUSR1);
}

/* A frame that is both realigned and of variable size needs expressions in its CFI. */
static noinline __attribute__((no_sanitize("address"))) void work_in_odd_frames(int depth)
{
	char aligned[64] __attribute__((aligned(64))), variable[depth + 1];

	if (depth)
		work_in_odd_frames(depth - 1);
	else
		work_in_libraries(0);
	__asm__ volatile("" : : "r"(aligned), "r"(variable) : "memory");
}

static void sample(void (*work)(int))
{
	struct sigaction action = { .sa_sigaction = take_snapshot, .sa_flags = SA_SIGINFO };

	taken = 0;
	sigaction(SIGPROF, &action, NULL);
	setitimer(ITIMER_PROF, &(struct itimerval){ .it_value.tv_usec = 500 }, NULL);
	work(20);
}

FIXTURE(work) {};
FIXTURE_SETUP(work) {}
FIXTURE_TEARDOWN(work) {}
FIXTURE_VARIANT(work) { void (*run)(int unused); };
FIXTURE_VARIANT_ADD(work, libraries) { work_in_libraries };
FIXTURE_VARIANT_ADD(work, signal_handler) { work_in_a_signal_handler };
FIXTURE_VARIANT_ADD(work, odd_frames) { work_in_odd_frames };

TEST_F(work, agrees_with_libgcc)
{
	bool truncated;

	describe_self(true);
	for (int i = 0; i < SAMPLES; i++) {
		sample(variant->run);
		ASSERT_EQ(expected_depth,
			  unwinder_unwind(unwinder, snapshot, frames, DEPTH_MAX, &truncated));
		ASSERT_EQ(0, memcmp(expected, frames, expected_depth * sizeof(*frames)));
		ASSERT_FALSE(truncated);
	}
}

TEST(limits_give_a_marked_prefix)
{
	bool truncated;
	u32 depth;

	describe_self(true);
	sample(work_in_odd_frames);
	EXPECT_EQ(5U, unwinder_unwind(unwinder, snapshot, frames, 5, &truncated));
	EXPECT_TRUE(truncated);
	EXPECT_EQ(expected_depth,
		  unwinder_unwind(unwinder, snapshot, frames, expected_depth, &truncated));
	EXPECT_FALSE(truncated);

	for (u32 size = snapshot->stack_size; size; size = size > 8 ? size - 8 : 0) {
		snapshot->stack_size = size;
		depth = unwinder_unwind(unwinder, snapshot, frames, DEPTH_MAX, &truncated);
		ASSERT_EQ(0, memcmp(expected, frames, depth * sizeof(*frames)));
		ASSERT_EQ(depth < expected_depth, truncated);
	}
}

TEST(nothing_is_guessed_without_the_file)
{
	bool truncated;

	describe_self(false);
	sample(work_in_odd_frames);
	EXPECT_EQ(1U, unwinder_unwind(unwinder, snapshot, frames, DEPTH_MAX, &truncated));
	EXPECT_TRUE(truncated);
}

TEST(code_without_cfi_is_crossed_by_frame_pointer)
{
	const u64 code = 0x1000, stack = 0x8000, anon = 1ULL << 48;
	const u64 chain[] = { 0, stack + 24, code + 0x21, 0, code + 0x31 };
	bool truncated;

	describe_self(false);
	unwinder_set_image(unwinder, 1, NULL, true);
	space->count = 1;
	space->mappings[0] = (struct oprof_mapping){ code, code + 0x100, anon | code };
	unwinder_set_mappings(unwinder, space);
	*snapshot = (struct oprof_snapshot_record){
		.key.depth = 1, .machine = EM_X86_64, .stack_size = sizeof(chain), .pc = code,
		.sp = stack, .regs[6] = stack + 8, .regs[7] = stack,
	};
	snapshot->frames[0] = anon | code;
	memcpy(&snapshot->frames[1], chain, sizeof(chain));
	ASSERT_EQ(3U, unwinder_unwind(unwinder, snapshot, frames, DEPTH_MAX, &truncated));
	EXPECT_EQ(anon | (code + 0x20), frames[1]);
	EXPECT_EQ(anon | (code + 0x30), frames[2]);
	EXPECT_FALSE(truncated);

	/* The outer record now points back at the inner one. */
	snapshot->frames[1 + 3] = stack + 8;
	EXPECT_EQ(3U, unwinder_unwind(unwinder, snapshot, frames, DEPTH_MAX, &truncated));
	EXPECT_TRUE(truncated);
}

TEST(a_wild_stack_gives_only_executable_addresses)
{
	bool truncated;

	describe_self(true);
	sample(work_in_a_signal_handler);
	for (int round = 0; round < 3000; round++) {
		const struct oprof_mapping *mapping = &space->mappings[round % space->count];
		u64 address = mapping->start + random() % (mapping->end - mapping->start);
		u32 depth;

		snapshot->pc = address;
		snapshot->frames[0] = frame_at(space, address);
		snapshot->frames[1 + random() % 64] = round % 3 ? address : snapshot->sp + round;
		depth = unwinder_unwind(unwinder, snapshot, frames, DEPTH_MAX, &truncated);
		for (u32 i = 1; i < depth; i++) {
			mapping = &space->mappings[OPROF_FRAME_IMAGE(frames[i]) - 1];
			ASSERT_LT(frames[i] - mapping->frame, mapping->end - mapping->start);
		}
	}
}

TEST(a_table_of_version_1_keeps_its_meaning)
{
	const char *selftests = getenv("OPROF_SELFTESTS");
	static u64 table[64];
	const struct oprof_unwind_rule *rule;
	FILE *file;

	ASSERT_TRUE(selftests && !chdir(selftests));
	file = fopen("host/fixtures/v1/unwind-table", "r");
	ASSERT_EQ(336U, fread(table, 1, sizeof(table), file));
	fclose(file);

	EXPECT_NULL(oprof_unwind_find((void *)table, 0xfff));
	EXPECT_EQ(8, oprof_unwind_find((void *)table, 0x1020)->cfa_offset);
	rule = oprof_unwind_find((void *)table, 0x102f);
	EXPECT_TRUE(rule->kind == OPROF_UNWIND_CFA && rule->base == 6 && rule->cfa_offset == 16 &&
		    rule->ra_offset == -8 && rule->fp_offset == -16);
	EXPECT_EQ(OPROF_UNWIND_OUTERMOST, oprof_unwind_find((void *)table, 0x10a5)->kind);
	EXPECT_EQ(OPROF_UNWIND_NONE, oprof_unwind_find((void *)table, 0x10a6)->kind);
}

TEST_HARNESS_MAIN
