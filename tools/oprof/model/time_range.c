// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "model/time_range.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/options.h"

#define SECONDS_MAX 1e9

static bool parse_clock(const char *text, struct moment *moment)
{
	struct tm clock = {};
	char *rest = strptime(text, "%H:%M", &clock);
	double seconds = 0;

	if (rest && rest[0] == ':' && isdigit((u8)rest[1]))
		seconds = strtod(rest + 1, &rest);
	if (!rest || *rest || seconds >= 60)
		return false;
	seconds += clock.tm_hour * 3600 + clock.tm_min * 60;
	*moment = (struct moment){ MOMENT_OF_DAY, (u64)(seconds * NSEC_PER_SEC) };
	return true;
}

static bool parse_moment(const char *text, struct moment *moment)
{
	double seconds;
	char *unit;

	if (!*text || strchr(text, ':'))
		return !*text || parse_clock(text, moment);
	seconds = strtod(text, &unit);
	if (unit == text || !seconds_in_unit(unit))
		return false;
	seconds *= seconds_in_unit(unit);
	if (!(seconds >= 0 && seconds <= SECONDS_MAX))
		return false;
	*moment = (struct moment){ MOMENT_INTO_RUN, (u64)(seconds * NSEC_PER_SEC) };
	return true;
}

struct time_range time_range_parse(const char *text)
{
	struct time_range range = {
		.text = xasprintf("--time %s", text),
		.is_inverted = *text == '^',
	};
	char *copy = xstrdup(text + range.is_inverted), *to = copy, *from = strsep(&to, "-");

	if (!to || !parse_moment(from, &range.from) || !parse_moment(to, &range.to))
		usage_error("--time takes FROM-TO, such as 2.5-3, 10- or 03:12-03:12:30, not '%s'",
			    text);
	free(copy);
	if (range.from.kind == MOMENT_INTO_RUN && range.to.kind == MOMENT_INTO_RUN &&
	    range.to.ns <= range.from.ns)
		usage_error("--time %s does not end after it starts", text);
	return range;
}

/* The local time of day @ns, @days after the day of @time. */
static u64 on_day(u64 time, int days, u64 ns)
{
	time_t seconds = (time_t)(time / NSEC_PER_SEC);
	int of_day = (int)(ns / NSEC_PER_SEC);
	struct tm date = {};

	localtime_r(&seconds, &date);
	date.tm_mday += days;
	date.tm_hour = of_day / 3600;
	date.tm_min = of_day / 60 % 60;
	date.tm_sec = of_day % 60;
	date.tm_isdst = -1;
	return max_t(s64, mktime(&date), 0) * NSEC_PER_SEC + ns % NSEC_PER_SEC;
}

/* DAY, or DAY and a time of day. */
static bool parse_date(const char *text, struct moment *moment)
{
	u64 day = clock_ns(CLOCK_REALTIME);
	struct tm date = { .tm_hour = 12, .tm_isdst = -1 };
	struct moment clock = {};
	const char *rest = strptime(text, "%Y-%m-%d", &date);
	int days = 0, of_month = date.tm_mday;

	if (rest) {
		time_t noon = mktime(&date);

		if (noon < 0 || noon > UINT32_MAX || date.tm_mday != of_month)
			return false;
		day = noon * NSEC_PER_SEC;
	} else if (!strncmp(text, "today", strlen("today"))) {
		rest = text + strlen("today");
	} else if (!strncmp(text, "yesterday", strlen("yesterday"))) {
		rest = text + strlen("yesterday");
		days = -1;
	}
	if (!rest || (*rest && !(strchr(" T", *rest) && parse_clock(rest + 1, &clock))))
		return false;
	*moment = (struct moment){ MOMENT_SINCE_1970, on_day(day, days, clock.ns) };
	return true;
}

/* "2h", "-2h" or "2h ago". */
static bool parse_age(const char *text, struct moment *moment)
{
	char *age = xstrndup(text + (*text == '-'), (strstr(text, " ago") ?: strchr(text, 0)) - text -
			     (*text == '-'));
	bool found = *age && isalpha((u8)age[strlen(age) - 1]) && parse_moment(age, moment);

	free(age);
	*moment = (struct moment){ MOMENT_SINCE_1970, clock_ns(CLOCK_REALTIME) - moment->ns };
	return found;
}

void time_range_parse_end(struct time_range *range, bool is_until, const char *text)
{
	struct moment *moment = is_until ? &range->to : &range->from;
	const char *option = is_until ? "--until" : "--since";

	if (moment->kind != MOMENT_OPEN || (range->text && strstr(range->text, "--time")))
		usage_error("%s is given twice, or with --time", option);
	if (!parse_date(text, moment) && !parse_clock(text, moment) && !parse_age(text, moment))
		usage_error("%s takes a time such as 03:12, '2026-12-24 03:12:30', 'yesterday 18:00' or '2h ago', not '%s'",
			    option, text);
	range->text = xasprintf("%s%s%s '%s'", range->text ?: "", range->text ? " " : "", option, text);
	if (range->from.kind == MOMENT_SINCE_1970 && range->to.kind == MOMENT_SINCE_1970 &&
	    range->to.ns <= range->from.ns)
		usage_error("%s does not end after it starts", range->text);
}

/* A time of day is the latest before the run's end, so a range can span midnight. */
static u64 find_start(struct moment from, u64 origin, u64 end)
{
	u64 time;

	if (from.kind == MOMENT_SINCE_1970)
		return from.ns;
	if (from.kind != MOMENT_OF_DAY)
		return origin + from.ns;
	time = on_day(end, 0, from.ns);
	return time < end ? time : on_day(end, -1, from.ns);
}

static u64 find_end(struct moment to, u64 origin, u64 start)
{
	u64 time;

	if (to.kind == MOMENT_SINCE_1970)
		return to.ns;
	if (to.kind != MOMENT_OF_DAY)
		return to.kind == MOMENT_OPEN ? UINT64_MAX : origin + to.ns;
	time = on_day(start, 0, to.ns);
	return time > start ? time : on_day(start, 1, to.ns);
}

bool time_range_settle(struct time_range *range, u64 start, u64 end)
{
	u64 from, to;

	if (range->from.kind == MOMENT_INTO_RUN || range->to.kind == MOMENT_INTO_RUN)
		return false;
	from = range->from.kind == MOMENT_OPEN ? 0 : find_start(range->from, start, end);
	to = find_end(range->to, start, from ?: start);
	/* With no start, the end is on the last day that has it. */
	if (!from && range->to.kind == MOMENT_OF_DAY)
		to = max(to, find_start(range->to, start, end));
	range->from = (struct moment){ MOMENT_SINCE_1970, from };
	range->to = (struct moment){ MOMENT_SINCE_1970, to };
	return true;
}

static bool is_in(const struct epoch *epoch, u64 from, u64 to)
{
	u64 middle = epoch->start + (epoch->end - epoch->start) / 2;

	return (from <= middle && middle < to) || (epoch->start <= from && to <= epoch->end);
}

static void keep_epochs(struct profile *profile, u64 from, u64 to, struct time_kept *kept)
{
	struct timeline *timeline = &profile->timeline;
	u32 count = 0;

	for (u32 i = 0; i < profile->nr_stacks; i++) {
		profile->stacks[i].samples = 0;
		profile->stacks[i].weight = 0;
	}
	for (u32 i = 0; i < timeline->nr_epochs; i++) {
		const struct epoch epoch = timeline->epochs[i];

		if (is_in(&epoch, from, to)) {
			kept->from = kept->to ? kept->from : epoch.start;
			kept->to = max(kept->to, epoch.end);
		}
		if (is_in(&epoch, from, to) == kept->is_inverted) {
			free(epoch.slices);
			continue;
		}
		for_each_slice(slice, &epoch) {
			profile->stacks[slice->stack].samples += slice->samples;
			profile->stacks[slice->stack].weight += slice->weight;
		}
		kept->duration += epoch.end - epoch.start;
		timeline->epochs[count++] = epoch;
	}
	timeline->nr_epochs = count;
}

int timeline_check(const struct profile *profile)
{
	if (profile->timeline.nr_epochs)
		return 0;
	return pr_err("the recording does not say when its samples were taken: record with --interval 100ms");
}

int time_range_apply(const struct time_range *range, struct profile *profile,
		     struct time_kept *kept)
{
	struct timeline *timeline = &profile->timeline;
	u64 from, end = 0;

	timeline_sort(timeline);
	*kept = (struct time_kept){
		.origin = timeline->nr_epochs ? timeline->epochs[0].start : 0,
		.is_inverted = range->is_inverted,
	};
	if (!range->text)
		return 0;
	if (timeline_check(profile))
		return -1;
	for (u32 i = 0; i < timeline->nr_epochs; i++)
		end = max(end, timeline->epochs[i].end);
	from = find_start(range->from, kept->origin, end);
	keep_epochs(profile, from, find_end(range->to, kept->origin, from), kept);
	if (!kept->to)
		return pr_err("nothing was recorded at %s: the run took %.2f s, and 'oprof timeline' shows when",
			      range->text, seconds_into_run(kept, end));
	return timeline->nr_epochs ? 0 : pr_err("there is no time besides %s", range->text);
}
