// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model/inputs.h"
#include "model/intervals.h"
#include "recording/chunk.h"
#include "util/alloc.h"
#include "util/error.h"

static bool has_file(const char *directory, const char *name)
{
	char *path = xasprintf("%s/%s", directory, name);
	bool found = !access(path, F_OK);

	free(path);
	return found;
}

static int load_archived(struct profile *profile, const char *path)
{
	char *copy = xasprintf("%s/" ARCHIVED_INPUT, path);
	int error = profile_load(profile, copy);

	if (!error)
		*array_push(profile->directories, profile->nr_directories) = xstrdup(path);
	free(copy);
	return error;
}

static int load_input(struct profile *profile, const char *path, struct time_range *range)
{
	struct series_member *members;
	struct stat status;
	size_t count;
	int error;

	if (has_file(path, RECORDING_FILE) || (!stat(path, &status) && !S_ISDIR(status.st_mode)))
		return profile_load(profile, path);
	if (has_file(path, ARCHIVED_INPUT))
		return load_archived(profile, path);
	members = series_list(path, &count);
	error = members ? intervals_load(profile, members, count, range) : profile_load(profile, path);
	series_free(members, count);
	return error;
}

/* What the events of a profile add up to. Copies of one run agree in this. */
struct totals {
	u64 samples, weight, events, time;
};

static struct totals totals_since(const struct profile *profile, struct totals before)
{
	struct totals totals = { -before.samples, -before.weight, -before.events, -before.time };

	for (u32 i = 0; i < profile->nr_events; i++) {
		totals.samples += profile->events[i].samples;
		totals.weight += profile->events[i].weight;
		totals.events += profile->events[i].events;
		totals.time += profile->events[i].time_enabled;
	}
	return totals;
}

int inputs_load(struct profile *profile, const char *const *inputs, u32 count,
		struct time_range *range)
{
	struct totals *parts = xcalloc(count, sizeof(*parts));
	const u32 both_texts = INPUT_PROFILE | INPUT_STACKS;
	bool warned = false;
	int error = 0;

	for (u32 i = 0; !error && i < count; i++) {
		struct totals before = totals_since(profile, (struct totals){});
		u32 same = 0;

		error = load_input(profile, inputs[i], range);
		parts[i] = totals_since(profile, before);
		while (memcmp(&parts[same], &parts[i], sizeof(*parts)) != 0)
			same++;
		if (error || same == i || !parts[i].samples)
			continue;
		pr_warn_limited("%s and %s have the same totals: they seem to be of one run, which is counted twice",
				inputs[same], inputs[i]);
		warned = true;
	}
	/* Copies that were taken while it went on have different totals. */
	if (!error && !warned && (profile->inputs & both_texts) == both_texts)
		pr_warn("'profile' and 'stacks' show the same samples: if these are of one run, it is counted twice");
	free(parts);
	return error;
}
