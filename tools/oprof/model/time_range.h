/* SPDX-License-Identifier: GPL-2.0 */
/* Narrowing a profile to a part of its run. */
#ifndef OPROF_MODEL_TIME_RANGE_H
#define OPROF_MODEL_TIME_RANGE_H

#include "recording/profile.h"

struct moment {
	enum { MOMENT_OPEN, MOMENT_INTO_RUN, MOMENT_OF_DAY } kind;
	u64 ns;
};

/* A zeroed one is the whole run. */
struct time_range {
	const char *text;
	struct moment from, to;
	bool is_inverted;	/* all but that */
};

/* In nanoseconds since 1970: what seconds into the run count from, and what was kept. */
struct time_kept {
	u64 origin;
	u64 from, to;		/* 0 without a range */
	u64 duration;		/* of the epochs that are left */
	bool is_inverted;
};

/* Ends the program on a mistake. */
struct time_range time_range_parse(const char *text);
/* Leaves @profile with the epochs whose middle is in @range, and with only their samples. */
int time_range_apply(const struct time_range *range, struct profile *profile,
		     struct time_kept *kept);
/* Fails, and says how to get some, if @profile has no epochs. */
int timeline_check(const struct profile *profile);

static inline double seconds_into_run(const struct time_kept *kept, u64 time)
{
	return (double)(time - kept->origin) / NSEC_PER_SEC;
}

#endif
