/* SPDX-License-Identifier: GPL-2.0 */
/* Narrowing a profile to a part of its run. */
#ifndef OPROF_MODEL_TIME_RANGE_H
#define OPROF_MODEL_TIME_RANGE_H

#include "recording/profile.h"

struct moment {
	enum { MOMENT_OPEN, MOMENT_INTO_RUN, MOMENT_OF_DAY, MOMENT_SINCE_1970 } kind;
	u64 ns;
};

/* A zeroed one is the whole run. */
struct time_range {
	const char *text;	/* the options, as they were given */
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
/* Likewise, for --since or --until. */
void time_range_parse_end(struct time_range *range, bool is_until, const char *text);
/*
 * Turn @range's times of day into dates, given when a series starts and ends. Returns false
 * if its bounds cannot be known until the whole series is loaded.
 */
bool time_range_settle(struct time_range *range, u64 start, u64 end);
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
