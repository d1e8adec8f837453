// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "model/intervals.h"
#include "recording/load.h"
#include "symbols/cache.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/error.h"

/* Less than this between two recordings is only the time that it took to start the second. */
#define GAP_MIN (2 * NSEC_PER_SEC)

const char *format_date(char text[DATE_SIZE], u64 time)
{
	time_t seconds = (time_t)(time / NSEC_PER_SEC);
	struct tm date = {};
	size_t length = strftime(text, DATE_SIZE, "%F %T", localtime_r(&seconds, &date));

	snprintf(text + length, DATE_SIZE - length, ".%03llu", time % NSEC_PER_SEC / NSEC_PER_MSEC);
	return text;
}

/* One that is unfinished may go on until the next, or else until now. */
static u64 end_of(const struct series_member *member, const struct series_member *last)
{
	if (member->duration)
		return member->start_time + member->duration;
	if (member < last && member[1].start_time > member->start_time)
		return member[1].start_time;
	return max(member->start_time, clock_ns(CLOCK_REALTIME));
}

/* Its epochs have bounds of their own, which differ a little. */
static bool is_touched(const struct time_range *range, u64 start, u64 end)
{
	return start - min(start, GAP_MIN) < range->to.ns && end + GAP_MIN > range->from.ns;
}

static bool has_names(const char *recording)
{
	char *files = xasprintf("%s/" ARCHIVE_DIRECTORY, recording);
	char *jit = xasprintf("%s/" JIT_DIRECTORY, recording);
	bool found = !access(files, F_OK) || !access(jit, F_OK);

	free(files);
	free(jit);
	return found;
}

/* Each image is looked for in each of a profile's directories, so those with nothing must go. */
static int load_member(struct profile *profile, const struct series_member *member)
{
	if (load_directory(profile, member->path))
		return -1;
	if (profile->nr_directories > 1 && !has_names(member->path))
		free(profile->directories[--profile->nr_directories]);
	return 0;
}

static void add_copies(struct profile *profile, const struct series_member *member)
{
	char *series = series_path(member), *copies = xasprintf("%s" SERIES_COPIES, series);

	if (!access(copies, F_OK))
		*array_push(profile->directories, profile->nr_directories) = copies;
	else
		free(copies);
	free(series);
}

static void note_gap(u64 from, u64 to)
{
	char dates[2][DATE_SIZE];

	if (from && to > from + GAP_MIN)
		pr_warn_limited("nothing was recorded from %s to %s", format_date(dates[0], from),
				format_date(dates[1], to));
}

/* A power cut can leave one with nothing to say when it was. */
static const struct series_member *first_dated(const struct series_member *members, size_t count)
{
	while (count > 1 && !members->start_time) {
		members++;
		count--;
	}
	return members;
}

int intervals_load(struct profile *profile, const struct series_member *members, size_t count,
		   struct time_range *range)
{
	const struct series_member *last = &members[count - 1];
	u64 start = first_dated(members, count)->start_time, end = end_of(last, last);
	bool selects = range->text && time_range_settle(range, start, end) && !range->is_inverted;
	char dates[2][DATE_SIZE];
	u64 covered = 0;
	bool any = false;

	profile->is_series = true;
	for (const struct series_member *member = members; member <= last; member++) {
		u64 before = profile->system.duration;

		if (selects && !is_touched(range, member->start_time, end_of(member, last)))
			continue;
		/* The recorder may have removed it since. Either way, the rest is still good. */
		if (load_member(profile, member)) {
			pr_warn_limited("%s is left out", member->path);
			profile->incomplete = true;
			continue;
		}
		note_gap(covered, member->start_time);
		covered = member->start_time + profile->system.duration - before;
		any = true;
	}
	add_copies(profile, last);
	if (any || !selects)
		return any ? 0 : -1;
	return pr_err("nothing was recorded at %s: the recordings go from %s to %s", range->text,
		      format_date(dates[0], start), format_date(dates[1], end));
}
