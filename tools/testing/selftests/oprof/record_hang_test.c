// SPDX-License-Identifier: GPL-2.0
/*
 * The recorder goes on rotating, and ends, while it samples a file on a filesystem
 * that does not answer.
 *
 * Guests: x86
 */
#include <glob.h>
#include <sys/wait.h>

#include "lib/test.h"
#include "stress/stress.h"

#define PARTS		4
#define HANG_SECONDS	90

FIXTURE(record_hang) { };

FIXTURE_SETUP(record_hang)
{
	begin_test();
}

FIXTURE_TEARDOWN_PARENT(record_hang)
{
	restore_defaults();
}

static size_t count_parts(void)
{
	glob_t found = {};

	glob(SCRATCH "/part.2*", 0, NULL, &found);
	return found.gl_pathc;
}

static pid_t start_recorder(void)
{
	char *pid = format("%d", getpid());
	pid_t recorder = fork_named("recorder");

	if (!recorder) {
		setenv("OPROF_CACHE", SCRATCH "/cache", 1);
		if (freopen(SCRATCH "/errors", "w", stderr))
			execlp("oprof", "oprof", "record", "-g", "-F", "200", "-p", pid, "--rotate",
			       "300ms", "-o", SCRATCH "/part", NULL);
		_exit(EXIT_FAILURE);
	}
	return recorder;
}

TEST_F(record_hang, costs_only_the_copy)
{
	double deadline = now_seconds() + HANG_SECONDS;
	pid_t server, recorder;
	void *code = map_hung_code(&server);
	int status = -1;
	size_t wanted;

	recorder = start_recorder();
	while (!count_parts() && now_seconds() < deadline)
		usleep(10000);
	slot_function(code, 0)(100 * turns_per_ms());
	for (wanted = count_parts() + PARTS; count_parts() < wanted && now_seconds() < deadline;)
		slot_function(code, 0)(10 * turns_per_ms());
	EXPECT_LE(wanted, count_parts());

	kill(recorder, SIGTERM);
	while (!waitpid(recorder, &status, WNOHANG) && now_seconds() < deadline)
		usleep(10000);
	munmap(code, CODE_FILE_SIZE);
	end_hung_filesystem(server);

	ASSERT_EQ(0, status);
	EXPECT_CONTAINS(get(SCRATCH "/errors"), HUNG_FILE);
	EXPECT_CONTAINS(get(SCRATCH "/errors"), "does not answer");
	shell("show_recording " SCRATCH "/part.2* | grep -q '^stack.*" HUNG_FILE "+0x'");
}

TEST_HARNESS_MAIN
