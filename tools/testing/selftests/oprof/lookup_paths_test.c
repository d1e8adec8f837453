// SPDX-License-Identifier: GPL-2.0
/*
 * The rarer ways from an address to a file give the right file and offset. debugfs
 * says that they were taken.
 *
 * Guests: x86 x86-old x86-rt arm64 arm64-debug
 */
#include <pthread.h>
#include <stdatomic.h>

#include "lib/test.h"

#define PATHS		"/sys/kernel/debug/oprof/paths"
#define LIBRARY		SCRATCH "/library"
#define NEW_FILES	30

FIXTURE(path) { };

FIXTURE_SETUP(path)
{
	begin_test();
	set("counters/0/frequency", "2000");
	set("counters/0/kernel", "0");
	set("filter/cpus", "0");
	pin_to_cpu(0);
}

FIXTURE_TEARDOWN_PARENT(path)
{
	restore_defaults();
}

static atomic_bool splitting = true;

/* Each call cuts the code's mapping in two, or joins it again, under the write lock. */
static void *split_and_merge(void *last_page)
{
	pin_to_cpu(1);
	while (splitting) {
		mprotect(last_page, getpagesize(), PROT_READ);
		mprotect(last_page, getpagesize(), PROT_READ | PROT_EXEC);
	}
	return NULL;
}

TEST_F(path, page_names_code_whose_mapping_is_being_changed)
{
	/* Beyond the first page, so that the page's own offset matters. */
	unsigned int per_page = getpagesize() / SLOT_SIZE, slot = per_page + 3;
	char *code = map_many_slots(LIBRARY, 3 * per_page);
	struct profile *profile;
	pthread_t thread;

	start();
	spin_slot_for_samples(code, slot, 50);
	set("reset", "1");
	ASSERT_EQ(0, pthread_create(&thread, NULL, split_and_merge, code + 2L * getpagesize()));
	while (get_field_number(PATHS, "page") < 30)
		spin_slot_for_samples(code, slot, 500);
	stop();
	splitting = false;
	pthread_join(thread, NULL);

	profile = read_profile();
	TH_LOG("%s of %s samples", get_field(PATHS, "page"), get("stats/sample_stored"));
	EXPECT_EQ(samples_in(profile, .command = SELF),
		  samples_in(profile, .command = SELF, .image = own_program()) +
		  samples_in(profile, .command = SELF, .image = LIBRARY, .within = slot_range(slot)))
		print_rows(profile, &(struct row){ .command = SELF });
}

/* An NMI cannot take a reference to a file, so the first sample in each is finished later. */
TEST_F(path, deferred_is_for_new_files_and_only_from_nmi)
{
	struct profile *profile;
	uint64_t deferred;
	bool in_nmi;

	set("backtrace_depth", "8");
	start();
	for (unsigned int i = 0; i < NEW_FILES; i++) {
		char *path = format(LIBRARY "%u", i);

		write_code_file(path, i);
		spin_slot_for_samples(map_code_file(path, NULL), i, 40);
	}
	stop();

	profile = read_profile();
	for (unsigned int i = 0; i < NEW_FILES; i++) {
		char *path = format(LIBRARY "%u", i);

		EXPECT_GT(samples_in(profile, .image = path), 0);
		EXPECT_EQ(samples_in(profile, .image = path),
			  samples_in(profile, .image = path, .within = slot_range(i)));
	}
	EXPECT_EQ(0, samples_in(profile, .command = SELF, .image = "[unknown]"));
	EXPECT_TRUE(statistics_add_up());
	in_nmi = !strcmp(get_field("counters/0/status", "source"), "nmi");
	deferred = get_field_number(PATHS, "deferred");
	EXPECT_GE(deferred, in_nmi ? NEW_FILES : 0);
	EXPECT_EQ(in_nmi, deferred > 0);
}

TEST_HARNESS_MAIN
