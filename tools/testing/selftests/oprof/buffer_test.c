// SPDX-License-Identifier: GPL-2.0
/* The buffer device as a file: reading, waiting, the end, and closing. */
#include <poll.h>
#include <sys/time.h>

#include "lib/stream.h"
#include "lib/test.h"

#define PIECE		65536
#define HANG_MS		120000

FIXTURE(buffer) { };

FIXTURE_SETUP(buffer)
{
	begin_test();
	set("counters/0/event", BRISK_TIMER);
}

FIXTURE_TEARDOWN_PARENT(buffer)
{
	restore_defaults();
}

static bool readable(const struct stream *stream, int timeout_ms)
{
	struct pollfd pollfd = { .fd = stream->fd, .events = POLLIN };

	return poll(&pollfd, 1, timeout_ms) == 1 && (pollfd.revents & POLLIN);
}

static void expect_everything(struct __test_metadata *_metadata, const struct stream *stream)
{
	struct profile *profile = stream_profile(stream);

	EXPECT_GT(samples_in(profile), 0);
	EXPECT_EQ(get_number("stats/sample_stored"), samples_in(profile));
	EXPECT_EQ(get_field_number("counters/0/status", "weight"), weight_in(profile));
	EXPECT_EQ(0, read_profile()->nr_rows);
	EXPECT_TRUE(statistics_add_up());
}

TEST_F(buffer, reads_of_any_size_give_what_profile_showed)
{
	static const size_t sizes[] = { 1, 7, 8, 57, 4096, 1 << 20 };

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		struct profile *text, *binary;
		struct stream stream;

		set("reset", "1");
		start();
		spin_for_samples(30);
		read_zeroes_for_samples(30);
		stop();
		text = read_profile();

		stream = open_stream(0);
		ASSERT_EQ(0, drain_stream(&stream, sizes[i]));
		close(stream.fd);
		expect_everything(_metadata, &stream);
		binary = stream_profile(&stream);
		for (size_t row = 0; row < text->nr_rows; row++) {
			EXPECT_EQ(sum_rows(text, &text->rows[row]).weight,
				  sum_rows(binary, &text->rows[row]).weight)
				TH_LOG("%s %s", text->rows[row].image, text->rows[row].place);
		}
	}
}

TEST_F(buffer, nonblocking_reads_and_poll)
{
	struct stream stream = open_stream(O_NONBLOCK);

	EXPECT_EQ(EAGAIN, drain_stream(&stream, PIECE));
	EXPECT_EQ(sizeof(struct oprof_header_record), stream.size);
	EXPECT_FALSE(readable(&stream, 0));

	start();
	spin_for_samples(50);
	set("dump", "1");
	EXPECT_TRUE(readable(&stream, 0));
	EXPECT_EQ(EAGAIN, drain_stream(&stream, PIECE));
	EXPECT_GE(samples_in(stream_profile(&stream)), 50);

	stop();
	EXPECT_TRUE(readable(&stream, 0));
	EXPECT_EQ(0, drain_stream(&stream, PIECE));
	expect_everything(_metadata, &stream);

	/* The end is reported once, so that a reader can wait for the next run. */
	EXPECT_EQ(EAGAIN, drain_stream(&stream, PIECE));
	EXPECT_FALSE(readable(&stream, 0));
	start();
	spin_for_samples(50);
	stop();
	EXPECT_EQ(0, drain_stream(&stream, PIECE));
	expect_everything(_metadata, &stream);
}

TEST_F(buffer, a_reader_that_waits_ends_with_the_run)
{
	struct stream stream = open_stream(0);
	pid_t controller = fork_named("controller");

	if (!controller) {
		start();
		spin_for_samples(200);
		stop();
		_exit(0);
	}
	EXPECT_EQ(0, drain_stream(&stream, PIECE));
	wait_for(controller);
	expect_everything(_metadata, &stream);
}

/* Anonymous code, after the first read: so no new file can be what wakes the reader. */
TEST_F(buffer, the_watershed_wakes_the_reader)
{
	void *code = map_many_slots(NULL, WIDE_SLOTS);
	struct stream stream = open_stream(O_NONBLOCK);

	set("buffer_size", "8192");
	set("buffer_watershed", "4096");
	set("cpu_buffer_size", "256");
	set_number("filter/pid", getpid());
	start();
	while (!find_image(&stream, own_program())) {
		spin_for_samples(10);
		set("dump", "1");
		drain_stream(&stream, PIECE);
	}
	spin_widely_for_samples(code, 1500);
	EXPECT_TRUE(readable(&stream, HANG_MS));
	stop();
	EXPECT_EQ(0, drain_stream(&stream, PIECE));
	expect_everything(_metadata, &stream);
}

static void ignore_signal(int signal)
{
}

TEST_F(buffer, a_signal_interrupts_a_read)
{
	struct itimerval often = { .it_interval.tv_usec = 50000, .it_value.tv_usec = 50000 };
	struct sigaction action = { .sa_handler = ignore_signal };
	struct stream stream = open_stream(0);

	ASSERT_EQ(0, sigaction(SIGALRM, &action, NULL));
	ASSERT_EQ(0, setitimer(ITIMER_REAL, &often, NULL));
	EXPECT_EQ(EINTR, drain_stream(&stream, PIECE));
}

TEST_F(buffer, a_bad_address_loses_nothing)
{
	void *forbidden = mmap(NULL, PIECE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct stream stream = open_stream(0);

	start();
	spin_for_samples(50);
	stop();
	EXPECT_EQ(-1, read(stream.fd, forbidden, PIECE));
	EXPECT_EQ(EFAULT, errno);
	EXPECT_EQ(0, drain_stream(&stream, PIECE));
	expect_everything(_metadata, &stream);
}

TEST_F(buffer, names_are_sent_again_after_a_reset)
{
	struct stream stream = open_stream(O_NONBLOCK);

	write_code_file(SCRATCH "/before", 0);
	write_code_file(SCRATCH "/after", 1);
	start();
	spin_slot_for_samples(map_code_file(SCRATCH "/before", NULL), 0, 50);
	set("dump", "1");
	drain_stream(&stream, PIECE);
	set("reset", "1");
	spin_slot_for_samples(map_code_file(SCRATCH "/after", NULL), 1, 50);
	stop();
	EXPECT_EQ(0, drain_stream(&stream, PIECE));

	for (int slot = 0; slot < 2; slot++) {
		const char *file = slot ? SCRATCH "/after" : SCRATCH "/before";
		struct profile *profile = stream_profile(&stream);

		EXPECT_GT(samples_in(profile, .image = file), 0);
		EXPECT_EQ(samples_in(profile, .image = file),
			  samples_in(profile, .image = file, .within = slot_range(slot)));
	}
}

TEST_F(buffer, has_one_reader)
{
	struct stream stream = open_stream(0);

	EXPECT_EQ(-1, open_file("buffer", O_RDONLY));
	EXPECT_EQ(EBUSY, errno);
	EXPECT_CONTAINS(last_refusal(), "] buffer: ");
	EXPECT_CONTAINS(last_refusal(), format("%d", getpid()));
	EXPECT_CONTAINS(get_field("status", "reader"), format("%d", getpid()));
	EXPECT_CONTAINS(get_field("status", "reader"), SELF);
	close(stream.fd);
	EXPECT_STREQ("none", get_field("status", "reader"));
	open_stream(0);
}

TEST_F(buffer, closing_stops_a_run_that_started_under_it)
{
	struct stream stream = open_stream(0);

	start();
	spin_for_samples(20);
	close(stream.fd);
	EXPECT_STREQ("0", get("enable"));
	EXPECT_EQ(get_number("stats/sample_received"), samples_in(read_profile()));
}

TEST_F(buffer, closing_leaves_an_earlier_run)
{
	start();
	close(open_stream(0).fd);
	EXPECT_STREQ("1", get("enable"));
}

TEST_F(buffer, killing_the_reader_stops_its_run)
{
	pid_t reader = fork_named("reader");

	if (!reader) {
		struct stream stream = open_stream(0);

		start();
		_exit(drain_stream(&stream, PIECE));
	}
	while (!get_number("enable"))
		usleep(10000);
	end_child(reader);
	EXPECT_STREQ("0", get("enable"));
	EXPECT_STREQ("none", get_field("status", "reader"));
}

/* An exiting task has no root directory left to work out a path from. */
TEST_F(buffer, a_reader_may_exit_before_a_new_file_is_named)
{
	pid_t reader;

	write_code_file(SCRATCH "/library", 0);
	set("counters/0/event", "page-faults:1");
	reader = fork_named("reader");
	if (!reader) {
		open_stream(0);
		start();
		slot_function(map_code_file(SCRATCH "/library", NULL), 0)(1);
		_exit(0);
	}
	wait_for(reader);
	EXPECT_GT(samples_in(read_profile(), .image = SCRATCH "/library"), 0);
}

TEST_HARNESS_MAIN
