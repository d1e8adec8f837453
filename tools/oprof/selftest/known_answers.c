// SPDX-License-Identifier: GPL-2.0
/* The checks that profile work whose answer is known. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "control/driver.h"
#include "selftest/checks.h"
#include "selftest/trial.h"
#include "util/clock.h"
#include "util/error.h"

/* Milliseconds on a fast CPU, and not too long on a slow one. */
#define TURNS		5000000
#define SHORT_RUN_NS	(100 * NSEC_PER_MSEC)
#define LONG_RUN_NS	(500 * NSEC_PER_MSEC)
#define PHASE_NS	(25 * NSEC_PER_MSEC)

#define COUNTED_TURNS	100000000
#define COUNTED_SAMPLES	200
#define STACK_DEPTH	100

/* How far off a result may be: points of a share, and percent of a count. */
#define SPLIT_SLACK	2
#define MODE_SLACK	5
#define COUNT_SLACK	3
#define STACKS_WHOLE	95

#if defined(__x86_64__) || defined(__i386__) || defined(__aarch64__)
#define HAS_FRAME_CHAIN	true
#else
#define HAS_FRAME_CHAIN	false
#endif

static u64 cpu_time(void)
{
	return clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

static double percent(u64 part, u64 whole)
{
	return 100.0 * (double)part / (double)whole;
}

static bool is_near(double found, double expected, double slack)
{
	return found >= expected - slack && found <= expected + slack;
}

static struct verdict refused(char *reason)
{
	return (struct verdict){ errno == EOPNOTSUPP ? SKIPPED : FAILED, reason };
}

static struct verdict no_samples(void)
{
	return VERDICT(FAILED, "no sample fell in the code that was running");
}

static void spin_for(u64 duration)
{
	for (u64 end = cpu_time() + duration; cpu_time() < end;)
		first_loop(TURNS / 4);
}

struct verdict check_interrupt(int fs)
{
	char *reason = trial_start(fs, "cycles", true, true), *source;
	struct verdict verdict;

	if (reason)
		return refused(reason);
	spin_for(SHORT_RUN_NS);
	trial_stop(fs);

	source = trial_status(fs, "source");
	if (strcmp(source, "none") != 0)
		verdict = VERDICT(PASSED, "overflows of the cycle counter arrive by %s", source);
	else if (trial_number(fs, "events"))
		verdict = VERDICT(FAILED, "the cycle counter counts, but its interrupt never arrives");
	else
		verdict = VERDICT(FAILED, "the cycle counter starts, but counts nothing");
	free(source);
	return verdict;
}

struct verdict check_split(int fs)
{
	char *reason = trial_start(fs, NULL, false, true);
	struct trial_profile profile;
	double share;

	if (reason)
		return refused(reason);
	for (u64 end = cpu_time() + LONG_RUN_NS; cpu_time() < end;) {
		first_loop(3 * TURNS);
		second_loop(TURNS);
	}
	trial_stop(fs);

	profile = trial_read_profile(fs);
	if (!profile.first_loop && !profile.second_loop)
		return no_samples();
	share = percent(profile.first_loop, profile.first_loop + profile.second_loop);
	return VERDICT(is_near(share, 75, SPLIT_SLACK) ? PASSED : FAILED,
		       "work that is split 75:25 was measured as %.1f:%.1f", share, 100 - share);
}

/* Returns the percentage of the time that went to the kernel. */
static double work_in_both_modes(void)
{
	int fd = open("/dev/urandom", O_RDONLY | O_CLOEXEC);
	u64 start = cpu_time(), in_kernel = 0;
	static char bytes[1 << 16];

	while (cpu_time() - start < 2 * SHORT_RUN_NS) {
		u64 phase = cpu_time();

		while (cpu_time() - phase < PHASE_NS)
			if (read(fd, bytes, sizeof(bytes)) < 0)
				die("cannot read /dev/urandom: %m");
		in_kernel += cpu_time() - phase;
		spin_for(PHASE_NS);
	}
	close(fd);
	return percent(in_kernel, cpu_time() - start);
}

struct verdict check_modes(int fs)
{
	enum { USER_ONLY, KERNEL_ONLY, BOTH, NO_CALLS, NR_RUNS };
	struct trial_profile profiles[NR_RUNS];
	double in_calls = 0, expected, found;

	for (int run = 0; run < NR_RUNS; run++) {
		char *reason = trial_start(fs, NULL, run != USER_ONLY, run != KERNEL_ONLY);

		if (reason)
			return refused(reason);
		if (run == NO_CALLS)
			spin_for(SHORT_RUN_NS);
		else
			in_calls = work_in_both_modes();
		trial_stop(fs);
		profiles[run] = trial_read_profile(fs);
		if (!profiles[run].all)
			return no_samples();
	}
	if (profiles[USER_ONLY].kernel)
		return VERDICT(FAILED, "the kernel was sampled although it was left out");
	if (profiles[KERNEL_ONLY].first_loop)
		return VERDICT(FAILED, "user code was sampled although it was left out");

	/* Interrupts take their part of the loop's time. */
	expected = 100 - (100 - in_calls) / 100 *
			 percent(profiles[NO_CALLS].first_loop, profiles[NO_CALLS].all);
	found = 100 - percent(profiles[BOTH].first_loop, profiles[BOTH].all);
	return VERDICT(is_near(found, expected, MODE_SLACK) ? PASSED : FAILED,
		       "either can be left out; the kernel took %.1f%% of the time and got %.1f%% of the samples",
		       expected, found);
}

static struct verdict check_count(int fs, const char *event, unsigned int per_turn)
{
	u64 expected = (u64)COUNTED_TURNS * per_turn, found;
	struct trial_profile profile;
	char *spec, *reason;
	double ratio;

	if (!instructions_per_turn)
		return VERDICT(SKIPPED, "oprof has no loop of known length for this architecture");
	spec = xasprintf("%s:%llu", event, expected / COUNTED_SAMPLES + 1);
	reason = trial_start(fs, spec, false, true);
	free(spec);
	if (reason)
		return refused(reason);
	first_loop(COUNTED_TURNS);
	trial_stop(fs);

	profile = trial_read_profile(fs);
	if (!profile.first_loop)
		return no_samples();
	/* Nothing but the loop was counted, so the events before a late interrupt are its own. */
	found = profile.first_loop + profile.late;
	ratio = percent(found, expected) / 100;
	if (is_near(100 * ratio, 100, COUNT_SLACK))
		return VERDICT(PASSED, "%llu were run, and the samples stand for %llu", expected,
			       found);
	return VERDICT(FAILED, "%llu were run, but the samples stand for %llu: %s", expected, found,
		       trial_number(fs, "throttled") ? "the counter was throttled" :
		       ratio > 1 ? "the counter counts too fast" : "the counter counts too slowly");
}

struct verdict check_instructions(int fs)
{
	return check_count(fs, "instructions", instructions_per_turn);
}

struct verdict check_branches(int fs)
{
	return check_count(fs, "branches", 1);
}

static struct verdict judge_stacks(int fs)
{
	char *reason = trial_start(fs, NULL, false, true);
	struct trial_stacks stacks;

	if (reason)
		return refused(reason);
	for (u64 end = cpu_time() + SHORT_RUN_NS; cpu_time() < end;)
		descend(STACK_DEPTH, TURNS);
	trial_stop(fs);

	stacks = trial_read_stacks(fs, STACK_DEPTH);
	if (!stacks.all)
		return no_samples();
	if (percent(stacks.whole, stacks.all) >= STACKS_WHOLE)
		return VERDICT(PASSED, "%.0f%% of the samples have all %d frames",
			       percent(stacks.whole, stacks.all), STACK_DEPTH);
	return VERDICT(FAILED, "only %.0f%% of the samples have the %d frames; the deepest has %u",
		       percent(stacks.whole, stacks.all), STACK_DEPTH, stacks.deepest);
}

struct verdict check_stack(int fs)
{
	struct verdict verdict;

	if (!HAS_FRAME_CHAIN)
		return VERDICT(SKIPPED, "the driver follows no user frames on this architecture");
	if (driver_write(fs, "backtrace_depth", "127"))
		exit(EXIT_FAILURE);
	verdict = judge_stacks(fs);
	if (driver_write(fs, "backtrace_depth", "0"))
		exit(EXIT_FAILURE);
	return verdict;
}
