// SPDX-License-Identifier: GPL-2.0
/* The check that starts each event of this CPU's table, with its default mask. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "control/driver.h"
#include "selftest/checks.h"
#include "selftest/trial.h"
#include "util/error.h"

struct attempts {
	unsigned int tried, started, rejected;
	FILE *refusals;
};

static char *start_and_stop(int fs, const char *event)
{
	char *reason = trial_start(fs, event, false, true);

	if (!reason)
		trial_stop(fs);
	return reason;
}

/*
 * The table is at fault only if the PMU rejects an event. The rest are no surprise: the
 * driver knows better, someone else has the counter, or there is no precise sampling.
 */
static void attempt(int fs, const char *event, struct attempts *attempts)
{
	char *reason = start_and_stop(fs, event);
	bool rejected = reason && errno != EINVAL && errno != EBUSY && !strstr(reason, "precisely");

	attempts->tried++;
	attempts->started += !reason;
	attempts->rejected += rejected;
	if (reason)
		fprintf(attempts->refusals, "\n%s: %s", rejected ? "rejected" : "left out", reason);
	free(reason);
}

/* A table's heading is "# FAMILY/CPU: ...", and its masks are indented. */
static void attempt_all(int fs, char *listing, struct attempts *attempts)
{
	bool in_table = false;
	char *line;

	while ((line = strsep(&listing, "\n"))) {
		if (*line == '#')
			in_table = strchr(line, '/');
		else if (in_table && *line != '\t' && !strstr(line, "(not on this CPU)"))
			attempt(fs, strsep(&line, " "), attempts);
	}
}

struct verdict check_events(int fs)
{
	char *reason = start_and_stop(fs, "cycles"), *listing, *refusals;
	struct attempts attempts = {};
	struct verdict verdict;
	size_t size;

	if (reason)
		return (struct verdict){ errno == EOPNOTSUPP ? SKIPPED : FAILED, reason };
	listing = driver_read(fs, "events");
	if (!listing)
		exit(EXIT_FAILURE);
	attempts.refusals = open_memstream(&refusals, &size);
	if (!attempts.refusals)
		die("out of memory");
	attempt_all(fs, listing, &attempts);
	if (fclose(attempts.refusals))
		die("out of memory");

	if (!attempts.tried)
		verdict = VERDICT(SKIPPED, "oprof has no table for this CPU");
	else
		verdict = VERDICT(attempts.rejected || !attempts.started ? FAILED : PASSED,
				  "%u of %u started%s", attempts.started, attempts.tried, refusals);
	free(refusals);
	free(listing);
	return verdict;
}
