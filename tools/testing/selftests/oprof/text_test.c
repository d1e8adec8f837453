// SPDX-License-Identifier: GPL-2.0
/* The text files keep their lines and columns, whatever things are called. */
#include <sys/stat.h>
#include <sys/utsname.h>

#include "lib/stacks.h"
#include "lib/stream.h"
#include "lib/test.h"

#define ODD		"# a;\t\n\033\\\177\377"
#define ODD_ESCAPED	"\\043 a\\073\\011\\012\\033\\134\\177\377"

FIXTURE(text) { };

FIXTURE_SETUP(text)
{
	begin_test();
	set("counters/0/event", BRISK_TIMER);
}

FIXTURE_TEARDOWN_PARENT(text)
{
	restore_defaults();
}

TEST_F(text, odd_commands_and_paths_are_escaped)
{
	static const char * const files[] = { "profile", "stacks", "summary", "status" };
	uint64_t weight = 0;

	write_code_file(SCRATCH "/" ODD, 0);
	set("backtrace_depth", "8");
	set_command(ODD);
	start();
	spin_slot_for_samples(map_code_file(SCRATCH "/" ODD, NULL), 0, 100);
	set("dump", "1");
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		EXPECT_CONTAINS(get(files[i]), ODD_ESCAPED);
		EXPECT_NULL(strpbrk(get(files[i]), "\033\177"));
	}
	EXPECT_EQ(EBUSY, try_set("backtrace_depth", "0"));
	EXPECT_NULL(strpbrk(get("error_log"), "\033\177"));
	stop();

	for (struct stack *stack = read_stacks()->rows; stack->depth; stack++)
		if (!strcmp(stack->frames[0], ODD_ESCAPED) &&
		    frame_within(stack->frames[stack->depth - 1], SCRATCH "/" ODD_ESCAPED,
				 slot_range(0)))
			weight += stack->weight;
	EXPECT_GT(weight, 0);
	EXPECT_EQ(weight, weight_in(read_profile(), .command = ODD_ESCAPED,
				    .image = SCRATCH "/" ODD_ESCAPED));
}

TEST_F(text, an_empty_command_keeps_its_column)
{
	set_command("");
	start();
	spin_for_samples(50);
	stop();
	EXPECT_GT(samples_in(read_profile(), .command = "", .image = own_program()), 0);
	EXPECT_GT(read_stacks()->nr_rows, 0);
}

/* Nearly PATH_MAX, and four times that once it is escaped. */
TEST_F(text, a_long_path_is_whole)
{
	char *path = SCRATCH, *escaped = SCRATCH;

	for (int level = 0; level < 16; level++) {
		ASSERT_TRUE(!mkdir(path, 0700) || !level);
		path = format("%s/", path);
		escaped = format("%s/", escaped);
		for (int i = 0; i < 250; i++) {
			path = format("%s;", path);
			escaped = format("%s\\073", escaped);
		}
	}
	write_code_file(path, 0);
	start();
	spin_slot_for_samples(map_code_file(path, NULL), 0, 50);
	stop();
	EXPECT_GT(samples_in(read_profile(), .image = escaped), 0);
}

TEST_F(text, the_header_describes_the_run)
{
	struct utsname system;
	char *header;

	uname(&system);
	start();
	spin_for_samples(50);
	stop();
	header = read_profile()->header;
	EXPECT_CONTAINS(header, format("\n# system\trelease=%s\tmachine=%s\tcpu_type=%s\t",
				       system.release, system.machine, get("cpu_type")));
	EXPECT_CONTAINS(header, "\n# event\tname=TIMER\t");
	EXPECT_CONTAINS(header, "\tsource=timer\t");
	EXPECT_CONTAINS(header, "\tcount=500000\t");
	EXPECT_CONTAINS(header, format("\n# stats\tsample_received=%s\t",
				       get("stats/sample_received")));
	EXPECT_CONTAINS(get("stacks"), strchr(header, '\n'));
}

TEST_F(text, an_open_file_does_not_change_under_its_reader)
{
	char *whole, byte;
	size_t at = 0;
	int fd;

	start();
	read_zeroes_for_samples(100);
	stop();
	whole = format("%s\n", get("profile"));
	fd = open_file("profile", O_RDONLY);
	set("reset", "1");
	while (read(fd, &byte, 1) == 1 && whole[at] == byte)
		at++;
	EXPECT_EQ(strlen(whole), at);
}

TEST_F(text, summary_shows_idle_time_apart)
{
	start();
	spin_for_samples(100);
	usleep(100000);
	stop();
	EXPECT_CONTAINS(get("summary"), "TIMER");
	EXPECT_CONTAINS(get("summary"), SELF);
	EXPECT_CONTAINS(get("summary"), own_program());
	EXPECT_CONTAINS(get("summary"), "idle");
	EXPECT_NULL(strstr(get("summary"), "swapper"));
}

TEST_F(text, summary_says_what_a_reader_has_left)
{
	struct stream stream = open_stream(O_NONBLOCK);
	uint64_t taken;

	start();
	spin_for_samples(100);
	stop();
	EXPECT_NULL(strstr(get("summary"), "went to a reader"));
	drain_stream(&stream, 65536);
	taken = get_number("stats/sample_stored");
	start();
	spin_for_samples(20);
	stop();
	EXPECT_CONTAINS(get("summary"), format(" %" PRIu64 " samples went to a reader", taken));
	EXPECT_CONTAINS(get("summary"), format("only of the other %" PRIu64 "\n",
					       samples_in(read_profile())));
}

TEST_HARNESS_MAIN
