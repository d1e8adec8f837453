// SPDX-License-Identifier: GPL-2.0
/*
 * More files than there are image ids. Each is run once, which is one page fault,
 * and so must have exactly one sample, under its own name and at its own slot.
 * Likewise, more kernel functions than there is room to name.
 */
#include "lib/stream.h"
#include "lib/test.h"

#define IMAGE_IDS	4096
#define FIXED_IDS	7
#define FILES		6000
#define FILES_AT_A_TIME	1000
#define SLOTS		(CODE_FILE_SIZE / SLOT_SIZE)
#define PREFIX		SCRATCH "/file"
#define STEADY		SCRATCH "/steady"
#define MODULE		"test_spin_a"
#define IMAGES		"/sys/kernel/debug/oprof/images"
#define MAX_SYMBOLS	"/sys/module/oprof/parameters/max_symbols"
#define FEW_SYMBOLS	48

FIXTURE(recycle) { };

FIXTURE_SETUP(recycle)
{
	begin_test();
	set("counters/0/event", "page-faults:1");
	set("counters/0/kernel", "0");
	set_number("filter/pid", getpid());
	write_code_file(STEADY, 0);
}

FIXTURE_TEARDOWN_PARENT(recycle)
{
	restore_defaults();
	try_set(MAX_SYMBOLS, "65535");
}

static void run_file(const char *path, unsigned int slot)
{
	void *code = map_code_file(path, NULL);

	slot_function(code, slot)(1);
	munmap(code, CODE_FILE_SIZE);
}

static void run_new_files(unsigned int first, unsigned int count)
{
	for (unsigned int i = first; i < first + count; i++) {
		char *path = format(PREFIX "%u", i);

		write_code_file(path, i % SLOTS);
		run_file(path, i % SLOTS);
		unlink(path);
		free(path);
	}
}

static void run_all_and_read(struct stream *stream)
{
	for (unsigned int i = 0; i < FILES; i += FILES_AT_A_TIME) {
		run_file(STEADY, 0);
		run_new_files(i, FILES_AT_A_TIME);
		set("dump", "1");
		drain_stream(stream, 65536);
		/* A file that is held for the reader keeps its id. */
		while (strstr(get(IMAGES), "held=1"))
			usleep(200000);
	}
	stop();
	drain_stream(stream, 65536);
}

/* Returns how many of the files have their sample. */
static unsigned int count_right(struct __test_metadata *_metadata, const struct profile *profile)
{
	static bool seen[FILES];
	unsigned int right = 0;

	for (const struct row *row = profile->rows; row < profile->rows + profile->nr_rows; row++) {
		unsigned long file;

		if (strncmp(row->image, PREFIX, strlen(PREFIX)))
			continue;
		file = strtoul(row->image + strlen(PREFIX), NULL, 10);
		ASSERT_TRUE(file < FILES && !seen[file] && row->samples == 1 &&
			    place_within(row->place, slot_range(file % SLOTS)))
			TH_LOG("%" PRIu64 " samples in %s at %s", row->samples, row->image,
			       row->place);
		seen[file] = true;
		right++;
	}
	return right;
}

static void expect_every_name(struct __test_metadata *_metadata, const struct stream *stream)
{
	struct profile *profile = stream_profile(stream);

	EXPECT_EQ(FILES, count_right(_metadata, profile));
	EXPECT_EQ(FILES / FILES_AT_A_TIME, samples_in(profile, .image = STEADY));
	EXPECT_EQ(0, get_number("stats/unresolved_images_full"));
	EXPECT_TRUE(statistics_add_up());
}

static void sample_module(void)
{
	set("counters/0/event", BRISK_TIMER "::1:0");
	start();
	spin_in_module_for_samples(MODULE, 50);
	stop();
}

TEST_F(recycle, a_reader_gets_every_name)
{
	struct stream stream = open_stream(O_NONBLOCK);

	load_module(MODULE);
	sample_module();
	unload_module(MODULE);
	EXPECT_CONTAINS(get(IMAGES), MODULE);

	set("counters/0/event", "page-faults:1::0:1");
	start();
	run_all_and_read(&stream);
	expect_every_name(_metadata, &stream);
	EXPECT_LT(0, samples_in(stream_profile(&stream), .image = "[" MODULE "]",
				.function = "spin_in_a"));
	EXPECT_NULL(strstr(get(IMAGES), MODULE));
}

TEST_F(recycle, an_open_text_file_keeps_only_its_own_images)
{
	struct stream stream = open_stream(O_NONBLOCK);
	static char text[65536];
	int profile;

	start();
	write_code_file(SCRATCH "/early", 5);
	run_file(SCRATCH "/early", 5);
	profile = open_file("profile", O_RDONLY);
	run_all_and_read(&stream);
	expect_every_name(_metadata, &stream);

	set("reset", "1");
	ASSERT_LT(0, read(profile, text, sizeof(text) - 1));
	EXPECT_CONTAINS(text, format("\t" SCRATCH "/early\t0x%x\t", 5 * SLOT_SIZE));
	EXPECT_NULL(strstr(text, PREFIX));
}

TEST_F(recycle, without_a_reader_the_excess_is_counted)
{
	struct profile *profile;
	unsigned int right;

	start();
	run_new_files(0, FILES);
	stop();
	profile = read_profile();
	right = count_right(_metadata, profile);
	/* This program may have one too. */
	EXPECT_EQ(IMAGE_IDS - FIXED_IDS - !!samples_in(profile, .image = own_program()), right);
	EXPECT_EQ(FILES - right, get_number("stats/unresolved_images_full"));
	EXPECT_EQ(FILES - right, samples_in(profile, .image = "[unknown]"));
	EXPECT_CONTAINS(strtok(get("summary"), "\n"),
			format(" %u samples are [unknown], as the image table is full", FILES - right));
	EXPECT_TRUE(statistics_add_up());
}

static void run_out_of_symbols(void)
{
	set_number(MAX_SYMBOLS, FEW_SYMBOLS);
	set("counters/0/event", BRISK_TIMER "::1:0");
	start();
	for (int i = 0; i < 1000 && !get_number("stats/unresolved_symbols_full"); i++)
		shell("true");
	stop();
}

TEST_F(recycle, running_out_of_symbols_is_counted)
{
	uint64_t nameless;

	run_out_of_symbols();
	nameless = get_number("stats/unresolved_symbols_full");
	EXPECT_LT(0, nameless);
	EXPECT_LE(nameless, samples_in(read_profile(), .place = "[unknown]"));
	EXPECT_CONTAINS(get("summary"), "the symbol table is full");
	EXPECT_TRUE(statistics_add_up());
}

TEST_F(recycle, symbols_make_room_unless_a_text_file_has_them)
{
	struct stream stream = open_stream(O_NONBLOCK);
	static char text[1 << 18];
	struct profile *profile;
	size_t length = 0;
	char *before;
	ssize_t got;
	int held;

	load_module(MODULE);
	run_out_of_symbols();
	before = format("%s\n", get("profile"));
	held = open_file("profile", O_RDONLY);
	drain_stream(&stream, 65536);
	sample_module();
	EXPECT_EQ(0, samples_in(read_profile(), .function = "spin_in_a"));
	while ((got = read(held, text + length, sizeof(text) - 1 - length)) > 0)
		length += got;
	EXPECT_STREQ(before, text);
	close(held);

	drain_stream(&stream, 65536);
	set("dump", "1");
	sample_module();
	unload_module(MODULE);
	drain_stream(&stream, 65536);
	profile = stream_profile(&stream);
	EXPECT_LT(25, samples_in(profile, .image = "[" MODULE "]", .function = "spin_in_a"));
	EXPECT_EQ(0, samples_in(profile, .image = "[kernel]", .function = "spin_in_a"));
}

TEST_HARNESS_MAIN
