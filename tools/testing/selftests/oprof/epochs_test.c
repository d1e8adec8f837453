// SPDX-License-Identifier: GPL-2.0
/* With "interval" set, the reader learns when samples were taken. */
#include "lib/stream.h"
#include "lib/test.h"

struct census {
	unsigned int epochs;
	uint64_t samples, samples_after_last;
	uint64_t first_start, last_end;
	uint64_t earlier_ended, later_began;	/* the bounds of those two commands' epochs */
	bool has_gaps;
};

FIXTURE(epochs) { };

FIXTURE_SETUP(epochs)
{
	begin_test();
	set("counters/0/event", BRISK_TIMER);
	set("interval", "10");
}

FIXTURE_TEARDOWN_PARENT(epochs)
{
	restore_defaults();
}

static struct census take_census(struct stream *stream)
{
	bool has_earlier = false, has_later = false;
	const struct oprof_record *record;
	struct census census = {};

	drain_stream(stream, 4096);
	for (size_t at = 0; at < stream->size; at += record->size) {
		const struct oprof_samples_record *samples = (void *)(stream->bytes + at);
		const struct oprof_epoch_record *epoch = (void *)samples;

		record = &samples->record;
		if (record->type == OPROF_RECORD_SAMPLES) {
			census.samples_after_last += samples->samples;
			has_earlier |= !strcmp(samples->key.comm, "earlier");
			has_later |= !strcmp(samples->key.comm, "later");
		} else if (record->type == OPROF_RECORD_EPOCH) {
			census.has_gaps |= census.epochs++ && epoch->start != census.last_end;
			census.first_start = census.first_start ?: epoch->start;
			census.last_end = epoch->end;
			census.samples += census.samples_after_last;
			census.samples_after_last = 0;
			if (has_earlier)
				census.earlier_ended = epoch->start;
			if (has_later && !census.later_began)
				census.later_began = epoch->start;
			has_earlier = false;
			has_later = false;
		}
	}
	return census;
}

static void expect_whole(struct __test_metadata *_metadata, const struct census *census)
{
	EXPECT_EQ(get_number("stats/sample_stored"), census->samples);
	EXPECT_EQ(0, census->samples_after_last);
	EXPECT_FALSE(census->has_gaps);
	EXPECT_EQ(0, get_number("stats/folded"));
}

TEST_F(epochs, samples_are_in_the_epochs_of_their_time)
{
	struct stream stream = open_stream(O_NONBLOCK);
	uint64_t began = now_seconds() * 1e9, between;
	struct census census;

	start();
	set_command("earlier");
	spin_for_samples(100);
	set_command(SELF);
	between = now_seconds() * 1e9;
	for (unsigned int seen = take_census(&stream).epochs; take_census(&stream).epochs < seen + 3;)
		usleep(10000);
	set_command("later");
	spin_for_samples(100);
	stop();

	census = take_census(&stream);
	expect_whole(_metadata, &census);
	EXPECT_GE(census.first_start, began);
	EXPECT_LE(census.last_end, (uint64_t)(now_seconds() * 1e9));
	EXPECT_GT(census.earlier_ended, 0);
	EXPECT_LT(census.earlier_ended, between);
	EXPECT_GT(census.later_began, between);
}

TEST_F(epochs, a_late_reader_loses_only_detail)
{
	struct stream stream = open_stream(O_NONBLOCK);
	struct census census;

	start();
	spin_for_samples(3000);
	stop();
	EXPECT_EQ(get_number("stats/sample_stored"), samples_in(read_profile()));
	census = take_census(&stream);
	expect_whole(_metadata, &census);
	EXPECT_GT(census.epochs, 1);
	EXPECT_LE(census.epochs, 64);
}

TEST_F(epochs, with_no_reader_all_runs_are_one)
{
	struct census census;
	struct stream stream;

	for (int run = 0; run < 2; run++) {
		start();
		spin_for_samples(100);
		stop();
	}
	stream = open_stream(O_NONBLOCK);
	census = take_census(&stream);
	expect_whole(_metadata, &census);
	EXPECT_EQ(1, census.epochs);
}

TEST_F(epochs, there_are_none_by_default)
{
	struct stream stream = open_stream(O_NONBLOCK);

	set("interval", "0");
	start();
	spin_for_samples(100);
	stop();
	EXPECT_EQ(0, take_census(&stream).epochs);
}

TEST_HARNESS_MAIN
