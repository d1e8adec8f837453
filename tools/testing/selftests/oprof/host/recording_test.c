// SPDX-License-Identifier: GPL-2.0
/* A recording gives back what was written; a damaged one gives less, but nothing else. */
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "kselftest_harness.h"

#undef ARRAY_SIZE
#undef __printf
#include "recording/chunk.h"
#include "recording/load.h"
#include "recording/writer.h"
#include "util/alloc.h"
#include "util/file.h"

#define NR_IMAGES 5

FIXTURE(recording) {
	struct profile written;
	struct writer *writer;
	int dir;
	unsigned int seed;
};

typedef FIXTURE_DATA(recording) recording_t;

FIXTURE_SETUP(recording)
{
	ASSERT_EQ(0, remove_tree_at(AT_FDCWD, "data"));
	ASSERT_EQ(0, mkdir("data", 0777));
	self->dir = open("data", O_RDONLY);
	self->seed = 1;
	profile_add_event(&self->written, "cycles");
	profile_add_event(&self->written, "odd\tname\xff");
	self->writer = writer_open(self->dir, &self->written);
	ASSERT_NE(NULL, self->writer);
}

FIXTURE_TEARDOWN(recording)
{
	writer_free(self->writer);
	profile_free(&self->written);
	close(self->dir);
}

static u32 pick(recording_t *self, u32 limit)
{
	return rand_r(&self->seed) % limit;
}

static u32 pick_place(recording_t *self, u32 spread)
{
	u32 which = pick(self, NR_IMAGES), offset = pick(self, spread);
	char name[] = { '/', (char)('a' + which), 0 };
	struct profile_image image = {
		.name = name,
		.kind = which ? OPROF_IMAGE_FILE : OPROF_IMAGE_KERNEL,
		.build_id_size = 8 * which,
		.build_id = { which },
		.file_size = 1ULL << 40,
		.mtime_sec = -5,
	};
	struct profile_place place = { profile_add_image(&self->written, &image), PROFILE_NO_SYMBOL,
				       offset ? (u64)offset << 7 * which : PROFILE_NO_OFFSET };

	if (!which)
		place.symbol = profile_add_symbol(&self->written, offset % 2 ? "f" : "g", offset % 3);
	return profile_add_place(&self->written, place);
}

static void add_samples(recording_t *self, u32 count, u32 spread, u32 max_depth)
{
	while (count--) {
		struct profile_context context = {
			.comm = "fifteen letters",
			.event = pick(self, 2),
			.flags = OPROF_SAMPLE_THREAD,
			.pid = UINT32_MAX - pick(self, 2),
		};
		u64 samples = 1 + pick(self, 3);
		u64 weight = pick(self, 2) ? samples * 1000 : 7ULL << 40;
		u32 places[PROFILE_DEPTH_MAX], depth = 1 + pick(self, max_depth), stack;

		for (u32 i = 0; i < depth; i++)
			places[i] = pick_place(self, spread);
		stack = profile_add_stack(&self->written,
					  profile_add_context(&self->written, &context),
					  places, depth);
		self->written.stacks[stack].samples += samples;
		self->written.stacks[stack].weight += weight;
		writer_count(self->writer, stack, samples, weight);
	}
}

/* Where @to has the stack that is @stack in @from; or NULL if part of it is unknown. */
static struct profile_stack *counterpart(struct profile *to, const struct profile *from,
					 const struct profile_stack *stack)
{
	struct profile_context context = from->contexts[stack->context];
	const char *event = from->events[context.event].name;
	u32 places[PROFILE_DEPTH_MAX], position;

	if (!strcmp(context.comm, "[unknown]") || !strcmp(event, "[unknown]") ||
	    context.flags & OPROF_SAMPLE_TRUNCATED)
		return NULL;
	context.event = profile_add_event(to, event);

	for (u32 i = 0; i < stack->depth; i++) {
		struct profile_place place = from->places[profile_frames(from, stack)[i]];
		const struct profile_image *image = &from->images[place.image];

		if (image->kind == OPROF_IMAGE_UNKNOWN ||
		    (image->kind == OPROF_IMAGE_KERNEL && place.symbol == PROFILE_NO_SYMBOL))
			return NULL;
		place.image = profile_add_image(to, image);
		if (place.symbol != PROFILE_NO_SYMBOL)
			place.symbol = profile_add_symbol(to, from->symbols[place.symbol].name,
							  from->symbols[place.symbol].length);
		places[i] = profile_add_place(to, place);
	}
	position = profile_add_stack(to, profile_add_context(to, &context), places, stack->depth);
	return &to->stacks[position];
}

static bool loads_as(recording_t *self, u64 copies)
{
	struct profile loaded = {};
	bool same = true;

	for (u64 i = 0; i < copies; i++)
		same &= !profile_load(&loaded, "data");
	same &= loaded.nr_stacks == self->written.nr_stacks;
	for (u32 i = 0; same && i < loaded.nr_stacks; i++) {
		const struct profile_stack *stack = &loaded.stacks[i];
		const struct profile_stack *original = counterpart(&self->written, &loaded, stack);

		same = original && stack->samples == copies * original->samples &&
		       stack->weight == copies * original->weight;
	}
	profile_free(&loaded);
	return same;
}

static off_t file_size(void)
{
	struct stat status;

	return stat("data/samples", &status) ? -1 : status.st_size;
}

TEST_F(recording, every_flush_can_be_loaded)
{
	for (int flush = 0; flush < 6; flush++) {
		add_samples(self, 3000, 2000, flush % 2 ? 1 : 9);
		ASSERT_EQ(0, flush < 5 ? writer_flush(self->writer) : writer_finish(self->writer));
		ASSERT_TRUE(loads_as(self, 1));
	}
	EXPECT_TRUE(loads_as(self, 3));
}

TEST_F(recording, the_deepest_stacks_come_back)
{
	add_samples(self, 300, 3, PROFILE_DEPTH_MAX);
	ASSERT_EQ(0, writer_finish(self->writer));
	EXPECT_TRUE(loads_as(self, 1));
}

/* Among them are empty ones, gaps, and some that are longer than a chunk. */
TEST_F(recording, epochs_come_back)
{
	struct timeline *written = &self->written.timeline;
	struct profile loaded = {};
	u64 clock = 1ULL << 60;

	add_samples(self, 9000, 2000, 3);
	for (u32 epoch = 0; epoch < 60; epoch++) {
		u64 start = clock + pick(self, 2), slices = epoch % 7 ? epoch % 3 : 5000;

		for (u32 stack = 0; stack < slices; stack++)
			timeline_count(written, stack * 11 % 5000, 1 + pick(self, 2),
				       1000ULL * (1 + pick(self, 2)));
		clock = start + 1000 + pick(self, 1000);
		timeline_close(written, start, clock);
		if (epoch % 25 == 24)
			ASSERT_EQ(0, writer_flush(self->writer));
	}
	ASSERT_EQ(0, writer_flush(self->writer));

	ASSERT_EQ(0, profile_load(&loaded, "data"));
	ASSERT_EQ(60, loaded.timeline.nr_epochs);
	for (u32 i = 0; i < 60; i++) {
		const struct epoch *ours = &written->epochs[i], *back = &loaded.timeline.epochs[i];

		ASSERT_TRUE(ours->start == back->start && ours->end == back->end);
		ASSERT_EQ(ours->nr_slices, back->nr_slices);
		for (u32 j = 0; j < ours->nr_slices; j++)
			ASSERT_TRUE(ours->slices[j].stack == back->slices[j].stack &&
				    ours->slices[j].samples == back->slices[j].samples &&
				    ours->slices[j].weight == back->slices[j].weight);
	}
	profile_free(&loaded);
}

TEST_F(recording, repeated_counts_do_not_pile_up)
{
	off_t first;

	add_samples(self, 5000, 20, 1);
	ASSERT_EQ(0, writer_finish(self->writer));
	first = file_size();
	for (int flush = 0; flush < 200; flush++) {
		add_samples(self, 500, 20, 1);
		ASSERT_EQ(0, writer_flush(self->writer));
		ASSERT_LT(file_size(), 100000);
	}
	ASSERT_EQ(0, writer_finish(self->writer));
	EXPECT_LT(file_size(), 3 * first / 2);
	EXPECT_TRUE(loads_as(self, 1));
}

TEST_F(recording, a_flat_place_takes_few_bytes)
{
	add_samples(self, 50000, 1 << 14, 1);
	ASSERT_EQ(0, writer_finish(self->writer));
	EXPECT_LT(file_size(), 18 * (off_t)self->written.nr_stacks);
}

/* Returns how many samples were saved, or -1 if any is where none was put. */
static s64 salvage(recording_t *self, const u8 *bytes, size_t size, bool *noticed)
{
	struct profile loaded = {};
	s64 saved = 0;

	*noticed = load_recording(&loaded, "data", bytes, size, false) || loaded.incomplete;
	for (u32 i = 0; saved >= 0 && i < loaded.nr_stacks; i++) {
		const struct profile_stack *stack = &loaded.stacks[i];
		const struct profile_stack *original = counterpart(&self->written, &loaded, stack);

		saved += (s64)stack->samples;
		if (original &&
		    (stack->samples > original->samples || stack->weight > original->weight))
			saved = -1;
	}
	profile_free(&loaded);
	return saved;
}

/* Three flushes, each with new stacks and more counts for old ones. */
static u8 *small_journal(recording_t *self, size_t *size)
{
	u8 *bytes;
	int fd;

	for (int flush = 0; flush < 3; flush++) {
		add_samples(self, 40, 2, 2);
		writer_flush(self->writer);
	}
	fd = open("data/samples", O_RDONLY);
	bytes = (u8 *)read_fd(fd, 1 << 20, size);
	close(fd);

	fd = open("messages", O_WRONLY | O_CREAT, 0666);
	dup2(fd, STDERR_FILENO);
	close(fd);
	return bytes;
}

TEST_F(recording, truncated_anywhere)
{
	size_t size = 0;
	u8 *bytes = small_journal(self, &size);
	s64 before = 0, steps = 0;
	bool noticed;

	for (size_t length = 1; length <= size; length++) {
		u8 *copy = memcpy(xmalloc(length), bytes, length);
		s64 saved = salvage(self, copy, length, &noticed);

		free(copy);
		ASSERT_GE(saved, before);
		ASSERT_TRUE(noticed);
		steps += saved > before;
		before = saved;
	}
	EXPECT_EQ(5, steps);
	free(bytes);
}

TEST_F(recording, corrupted_anywhere)
{
	size_t size = 0;
	u8 *bytes = small_journal(self, &size);
	bool noticed;
	s64 all = salvage(self, bytes, size, &noticed);

	for (size_t at = 0; at < size; at++) {
		u8 flip = 1 + pick(self, 255);

		bytes[at] ^= flip;
		ASSERT_GT(salvage(self, bytes, size, &noticed), all / 3);
		bytes[at] ^= flip;
	}
	free(bytes);
}

TEST_F(recording, a_failed_write_keeps_the_last_flush)
{
	struct profile loaded = {};
	struct rlimit limit;
	u32 flushed;

	add_samples(self, 100, 1000, 3);
	ASSERT_EQ(0, writer_flush(self->writer));
	flushed = self->written.nr_stacks;

	signal(SIGXFSZ, SIG_IGN);
	getrlimit(RLIMIT_FSIZE, &limit);
	ASSERT_EQ(0, setrlimit(RLIMIT_FSIZE,
			       &(struct rlimit){ file_size() + 500, limit.rlim_max }));
	add_samples(self, 5000, 1000, 3);
	errno = 0;
	flushed = writer_finish(self->writer) && errno == EFBIG ? flushed : 0;
	setrlimit(RLIMIT_FSIZE, &limit);

	ASSERT_EQ(0, profile_load(&loaded, "data"));
	EXPECT_EQ(flushed, loaded.nr_stacks);
	EXPECT_TRUE(loaded.incomplete);
	profile_free(&loaded);
}

TEST_HARNESS_MAIN
