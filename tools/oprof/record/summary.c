// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "record/summary.h"
#include "util/error.h"
#include "util/file.h"

static bool lists_cpus(const char *list)
{
	return list && strcmp(list, "none") != 0;
}

/* perf refuses a rate above its limit only to its own users. Ours are throttled. */
static void explain_throttling(const struct profile_event *event)
{
	bool is_timer = event->source && !strcmp(event->source, "timer");
	char *limit = read_text_at(AT_FDCWD, "/proc/sys/kernel/perf_event_max_sample_rate");

	if (limit && !is_timer)
		pr_warn("the kernel throttled %s %llu times: try a lower -F, or raise kernel.perf_event_max_sample_rate from %s",
			event->name, event->throttled, limit);
	else
		pr_warn("the kernel throttled %s %llu times: try a lower -F", event->name,
			event->throttled);
	free(limit);
}

static void describe_event(const struct profile_event *event, bool quiet)
{
	if (event->note && !quiet)
		pr_info("the timer was used: %s", event->note);
	if (lists_cpus(event->not_counting))
		pr_warn("%s was not counting on CPUs %s", event->name, event->not_counting);
	if (lists_cpus(event->silent))
		pr_warn("%s counted but never interrupted on CPUs %s", event->name, event->silent);
	if (event->time_running < event->time_enabled - event->time_enabled / 10)
		pr_warn("%s was counted for only %.0f%% of the time: others had the counters, or it ran on other CPUs",
			event->name, 100.0 * (double)event->time_running / (double)event->time_enabled);
	if (event->throttled)
		explain_throttling(event);
}

void print_summary(const struct profile *profile, const char *path, bool quiet)
{
	static const struct {
		const char *stat, *fate, *mend;
	} faults[] = {
		{ "sample_lost_overflow", "lost to a full per-CPU table", "raise --cpu-buffer-size" },
		{ "sample_lost_store_full", "lost to a full store", "raise --buffer-size" },
		{ "sample_lost_rate_limit", "lost to the limit on your rate", "sample less often" },
		{ "sample_lost_reset", "lost to another process's reset",
		  "a session of one's own, by --instance new, is out of its way" },
		{ "folded", "kept without their place", "raise --buffer-size" },
	};

	for (u32 i = 0; i < profile->nr_events; i++)
		describe_event(&profile->events[i], quiet);
	for (size_t i = 0; i < ARRAY_SIZE(faults); i++)
		if (profile_stat(profile, faults[i].stat))
			pr_warn("%llu samples were %s: %s",
				profile_stat(profile, faults[i].stat), faults[i].fate,
				faults[i].mend);
	if (profile->system.stops)
		pr_warn("another process stopped the driver, and nothing was sampled meanwhile");
	if (!quiet)
		pr_info("%llu samples in %.2f s, written to %s", profile_stat(profile, "sample_stored"),
			(double)profile->system.duration / NSEC_PER_SEC, path);
}
