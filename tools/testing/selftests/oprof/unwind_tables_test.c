// SPDX-License-Identifier: GPL-2.0
/* The file that takes unwind tables: what it accepts, and that a refusal changes nothing. */
#include <linux/oprof.h>
#include <sys/ioctl.h>

#include "lib/stream.h"
#include "lib/test.h"
#include "tables/forge.h"

#define TABLES	"unwind_tables"
#define LIMIT	"/sys/module/oprof/parameters/max_unwind_mib"

static struct oprof_unwind_table *table_of_kind(enum oprof_unwind_kind kind)
{
	return forge_table(own_program(), &(struct oprof_unwind_rule){ .kind = kind }, 1);
}

static int load(const struct oprof_unwind_table *table)
{
	return try_write(TABLES, table, table->size);
}

FIXTURE(tables) { };

FIXTURE_SETUP(tables)
{
	begin_test();
	set("counters/0/event", BRISK_TIMER);
	set("counters/0/kernel", "0");
	set("backtrace_depth", "127");
}

FIXTURE_TEARDOWN_PARENT(tables)
{
	set(LIMIT, "256");
	set(TABLES, "clear");
	restore_defaults();
}

static void spin_until_stored(uint64_t samples)
{
	uint64_t enough = stored_on_time() + samples;

	for (int round = 0; round < ROUNDS_MAX && stored_on_time() < enough; round++)
		spin_for_samples(samples);
}

/* Whether the table that is in force cuts this program's stacks. */
static bool is_cut_by_table(void)
{
	uint64_t before;

	/* A file has no table from its first sample until the worker has looked at it. */
	spin_until_stored(10);
	set("dump", "1");

	before = get_number("stats/truncated_no_rule");
	spin_until_stored(40);
	return get_number("stats/truncated_no_rule") - before >= 20;
}

TEST_F(tables, take_effect_are_replaced_and_are_dropped_during_a_run)
{
	start();
	EXPECT_FALSE(is_cut_by_table());
	ASSERT_EQ(0, load(table_of_kind(OPROF_UNWIND_NONE)));
	EXPECT_TRUE(is_cut_by_table());
	ASSERT_EQ(0, load(table_of_kind(OPROF_UNWIND_OUTERMOST)));
	EXPECT_FALSE(is_cut_by_table());
	EXPECT_NULL(strchr(get(TABLES), '\n'));
	ASSERT_EQ(0, load(table_of_kind(OPROF_UNWIND_NONE)));
	set(TABLES, "clear\n");
	EXPECT_FALSE(is_cut_by_table());
	EXPECT_STREQ("", get(TABLES));
	EXPECT_EQ(0, get_field_number("status", "unwind_memory"));
}

TEST_F(tables, outlast_a_reset_and_o_trunc)
{
	struct oprof_unwind_table *table = table_of_kind(OPROF_UNWIND_NONE);

	ASSERT_EQ(0, load(table));
	set("reset", "1");
	close(open_file(TABLES, O_WRONLY | O_TRUNC));
	EXPECT_CONTAINS(get(TABLES), format("%s\tbytes=%u\t", table->name, table->size));
	EXPECT_EQ(table->size, get_field_number("status", "unwind_memory"));
	start();
	EXPECT_TRUE(is_cut_by_table());
}

TEST_F(tables, are_not_used_for_another_file_or_at_a_depth_of_0)
{
	struct oprof_unwind_table *table = table_of_kind(OPROF_UNWIND_NONE);

	table->mtime_sec++;
	table->checksum = oprof_unwind_checksum(table);
	ASSERT_EQ(0, load(table));
	start();
	EXPECT_FALSE(is_cut_by_table());
	stop();

	ASSERT_EQ(0, load(table_of_kind(OPROF_UNWIND_NONE)));
	set("unwind_depth", "0");
	start();
	EXPECT_FALSE(is_cut_by_table());
}

TEST_F(tables, can_be_split_anywhere_and_count_from_their_last_byte)
{
	struct oprof_unwind_table *table = table_of_kind(OPROF_UNWIND_NONE);
	int fd = open_file(TABLES, O_WRONLY);

	for (size_t at = 0, part; at < table->size; at += part) {
		part = at < 2 * sizeof(*table) || table->size - at < 4099 ? 1 : 4097;
		if (at + 1 == table->size)
			EXPECT_STREQ("", get(TABLES));
		ASSERT_EQ((ssize_t)part, write(fd, (char *)table + at, part));
	}
	EXPECT_CONTAINS(get(TABLES), table->name);

	ASSERT_EQ(1000, write(fd, table, 1000));
	close(fd);
	EXPECT_CONTAINS(last_refusal(), "ends after 1000 bytes");
	EXPECT_EQ(table->size, get_field_number("status", "unwind_memory"));
}

#define EXPECT_REFUSAL(damage, is_summed, error, words) do {			\
	struct oprof_unwind_table *bad = table_of_kind(OPROF_UNWIND_OUTERMOST);	\
	size_t size = bad->size;						\
										\
	damage;									\
	if (is_summed)								\
		bad->checksum = oprof_unwind_checksum(bad);			\
	EXPECT_EQ(error, try_write(TABLES, bad, size));				\
	EXPECT_CONTAINS(last_refusal(), words);					\
} while (0)

static __u32 *last_row(struct oprof_unwind_table *table)
{
	return (__u32 *)((char *)table + table->size) - 1;
}

TEST_F(tables, a_bad_one_is_refused_and_changes_nothing)
{
	const struct oprof_machine *other = own_machine == &oprof_mips ? &oprof_arm : &oprof_mips;
	char *before;

	ASSERT_EQ(0, load(table_of_kind(OPROF_UNWIND_NONE)));
	before = get(TABLES);
	EXPECT_REFUSAL(bad->magic++, false, EINVAL, "not an unwind table");
	EXPECT_REFUSAL(bad->magic = __builtin_bswap32(bad->magic), false, EINVAL, "byte order");
	EXPECT_REFUSAL(bad->version++, false, EINVAL, "of version 2");
	EXPECT_REFUSAL(bad->size = OPROF_UNWIND_SIZE_MAX + 4, false, EFBIG, "the limit is");
	EXPECT_REFUSAL(bad->nr_rows++, false, EINVAL, "header is damaged");
	EXPECT_REFUSAL(bad->machine = other->elf_machine, true, ENOEXEC, other->name);
	EXPECT_REFUSAL(bad->rules[0].cfa_offset++, false, EINVAL, "fails its checksum");
	EXPECT_REFUSAL(bad->rules[0].base = 99, true, EINVAL, "impossible rule");
	EXPECT_REFUSAL(++*last_row(bad), true, EINVAL, "have no rule");
	EXPECT_REFUSAL(*last_row(bad) = 0, true, EINVAL, "out of order");
	set(LIMIT, "0");
	EXPECT_REFUSAL((void)0, false, ENOSPC, "max_unwind_mib");

	EXPECT_STREQ(before, get(TABLES));
	start();
	EXPECT_TRUE(is_cut_by_table());
}

TEST_F(tables, a_borrowers_go_with_it)
{
	struct stream stream = open_stream(0);
	char *before;

	ASSERT_EQ(0, load(table_of_kind(OPROF_UNWIND_NONE)));
	before = get(TABLES);
	ASSERT_EQ(0, ioctl(stream.fd, OPROF_IOC_BORROW, 0));
	ASSERT_EQ(0, load(table_of_kind(OPROF_UNWIND_OUTERMOST)));
	start();
	EXPECT_FALSE(is_cut_by_table());
	close(stream.fd);

	EXPECT_STREQ(before, get(TABLES));
	start();
	EXPECT_TRUE(is_cut_by_table());
}

TEST_F(tables, transient_ones_go_once_no_image_has_them)
{
	struct oprof_unwind_table *table = table_of_kind(OPROF_UNWIND_NONE);
	int fd = open_file(TABLES, O_WRONLY);

	ASSERT_EQ(10, write(fd, "transient\n", 10));
	ASSERT_EQ((ssize_t)table->size, write(fd, table, table->size));
	EXPECT_CONTAINS(get(TABLES), "transient=1");
	write_code_file(SCRATCH "/never-sampled", 0);
	table = forge_table(SCRATCH "/never-sampled", &(struct oprof_unwind_rule){}, 1);
	ASSERT_EQ(0, load(table));
	start();
	EXPECT_TRUE(is_cut_by_table());

	/* For more files than a session can hold the tables of. */
	strcpy(table->name, "absent");
	for (table->mtime_sec = 0; table->mtime_sec < 4200; table->mtime_sec++) {
		table->checksum = oprof_unwind_checksum(table);
		ASSERT_EQ((ssize_t)table->size, write(fd, table, table->size));
		if (table->mtime_sec % 100 == 0)
			set("dump", "1");
	}
	EXPECT_NULL(strstr(get(TABLES), "\tmtime=2900\t"));
	EXPECT_CONTAINS(get(TABLES), "\tmtime=4199\t");
	EXPECT_CONTAINS(get(TABLES), "never-sampled");
	EXPECT_TRUE(is_cut_by_table());
}

TEST_F(tables, wrong_ones_lose_no_sample)
{
	start();
	for (int round = 0; round < 20; round++) {
		ASSERT_EQ(0, load(forge_wild_table(own_program())));
		spin_for_samples(10);
	}
	stop();
	EXPECT_TRUE(statistics_add_up());
	EXPECT_EQ(get_number("stats/sample_stored"), samples_in(read_profile()));
	EXPECT_GT(get_number("stats/backtrace_truncated"), 0);
	EXPECT_EQ(get_number("stats/backtrace_truncated"),
		  get_number("stats/truncated_depth") + get_number("stats/truncated_kernel") +
		  get_number("stats/truncated_no_table") + get_number("stats/truncated_no_rule") +
		  get_number("stats/truncated_stack"));
}

TEST_HARNESS_MAIN
