// SPDX-License-Identifier: GPL-2.0
/*
 * Samples name the right file while mappings come and go. Each test knows which
 * file was running from something that the driver does not use to find it: the
 * command, or the offset.
 */
#include <pthread.h>
#include <spawn.h>
#include <stdatomic.h>

#include "lib/test.h"

#define SHORT_RUNS	2000
#define SHORT_MS	5
/* A page that has yet to be faulted in has no name while the mappings are locked. */
#define LEAST_RIGHT	99.5

FIXTURE(attribution) { };

FIXTURE_SETUP(attribution)
{
	begin_test();
	set("counters/0/frequency", "2000");
	set("counters/0/kernel", "0");
}

FIXTURE_TEARDOWN_PARENT(attribution)
{
	restore_defaults();
}

static const char * const files[] = { SCRATCH "/first", SCRATCH "/second" };

struct verdict {
	uint64_t right, unknown, all;
};

static void expect_verdict(struct __test_metadata *_metadata, struct verdict verdict)
{
	uint64_t wrong = verdict.all - verdict.right - verdict.unknown;

	TH_LOG("%" PRIu64 " user samples: %.2f%% right, %" PRIu64 " unknown, %" PRIu64 " wrong",
	       verdict.all, percent(verdict.right, verdict.all), verdict.unknown, wrong);
	EXPECT_GE(verdict.all, 1000);
	EXPECT_EQ(0, wrong)
		print_rows(read_profile(), &(struct row){ });
	EXPECT_TRUE(percent(verdict.right, verdict.all) >= LEAST_RIGHT);
	EXPECT_EQ(samples_in(read_profile(), .image = "[unknown]"),
		  get_number("stats/unresolved_busy") + get_number("stats/unresolved_no_mapping") +
		  get_number("stats/unresolved_task_gone") +
		  get_number("stats/unresolved_images_full"));
	EXPECT_TRUE(statistics_add_up());
}

static void run_short_programs(char *turns)
{
	for (int run = 0; run < SHORT_RUNS; run++) {
		char * const argv[] = { (char *)files[run % 2], turns, NULL };
		pid_t pid;

		if (posix_spawn(&pid, argv[0], NULL, NULL, argv, environ))
			exit(KSFT_FAIL);
		wait_for(pid);
	}
}

/* Two copies of one static program, so both have their code at the same addresses. */
TEST_F_TIMEOUT(attribution, short_processes, 1800)
{
	struct verdict verdict = { };
	struct profile *profile;

	for (int i = 0; i < 2; i++)
		shell(format("cp $(which count_down) %s", files[i]));
	start();
	run_short_programs(format("%lu", SHORT_MS * turns_per_ms()));
	stop();

	profile = read_profile();
	for (int i = 0; i < 2; i++) {
		const char *name = basename(files[i]);

		verdict.all += samples_in(profile, .command = name);
		verdict.right += samples_in(profile, .command = name, .image = files[i]);
		verdict.unknown += samples_in(profile, .command = name, .image = "[unknown]");
	}
	expect_verdict(_metadata, verdict);
}

/* For a thread that has run nothing but the test's own code and the files' slots. */
static struct verdict judge_by_slot(void)
{
	struct profile *profile = read_profile();
	struct verdict verdict = {
		.all = samples_in(profile, .command = SELF),
		.unknown = samples_in(profile, .command = SELF, .image = "[unknown]"),
	};

	for (int i = 0; i < 2; i++)
		verdict.right += samples_in(profile, .command = SELF, .image = files[i],
					    .within = slot_range(i));
	verdict.all -= samples_in(profile, .command = SELF, .image = own_program());
	return verdict;
}

static void write_files(void)
{
	for (int i = 0; i < 2; i++)
		write_code_file(files[i], i);
}

static atomic_bool churning = true;
static atomic_ulong churns;

/* Maps code as well as data, so that a VMA that was reused would give another name. */
static void *churn_mappings(void *cpu)
{
	pin_to_cpu(*(int *)cpu);
	set_command("churn");
	while (churning) {
		munmap(map_code_file(files[1], NULL), CODE_FILE_SIZE);
		fault_pages(1);
		churns++;
	}
	return NULL;
}

static void first_slot_step(void *code)
{
	slot_function(code, 0)(20 * turns_per_ms());
}

static void replacing_step(void *address)
{
	for (int i = 0; i < 40; i++)
		slot_function(map_code_file(files[i % 2], address), i % 2)(turns_per_ms() / 2);
}

/* Until there are enough samples in the files: the rest are the kernel's or the siblings'. */
static struct verdict sample_files(void (*step)(void *), int siblings)
{
	int sibling_cpu = online_cpus() - 1;
	struct verdict verdict;
	pthread_t threads[2];
	void *code;

	write_files();
	code = map_code_file(files[0], NULL);
	pin_to_cpu(0);
	for (int i = 0; i < siblings; i++)
		if (pthread_create(&threads[i], NULL, churn_mappings, &sibling_cpu))
			exit(KSFT_FAIL);
	start();
	do {
		repeat_for_samples(1000, step, code);
		set("dump", "1");
		verdict = judge_by_slot();
	} while (verdict.all < 2000);
	stop();
	churning = false;
	for (int i = 0; i < siblings; i++)
		pthread_join(threads[i], NULL);
	return judge_by_slot();
}

TEST_F(attribution, while_other_threads_map_and_unmap)
{
	expect_verdict(_metadata, sample_files(first_slot_step, 2));
	TH_LOG("beside %lu rounds of mapping and unmapping", churns);
	EXPECT_TRUE(churns >= 50);
}

TEST_F(attribution, one_library_replacing_another)
{
	expect_verdict(_metadata, sample_files(replacing_step, 0));
}

TEST_F(attribution, one_library_replacing_another_while_threads_map)
{
	expect_verdict(_metadata, sample_files(replacing_step, 2));
}

TEST_HARNESS_MAIN
