// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "record/tally.h"
#include "recording/fields.h"

/* A total that has shrunk was reset in between, under a driver that does not say so. */
static u64 growth(u64 before, u64 now)
{
	return now >= before ? now - before : now;
}

static void add_event(struct profile_event *sum, const struct profile_event *before,
		      const struct profile_event *now)
{
	u64 samples = sum->samples, weight = sum->weight;

	for (const struct field *field = event_fields; field->name; field++) {
		if (field->type == FIELD_TOTAL)
			*field_number(field, sum) += growth(*field_number(field, before),
							    *field_number(field, now));
		else if (field->type == FIELD_NUMBER)
			*field_number(field, sum) = *field_number(field, now);
		else if (*field_text(field, now))
			fields_set(event_fields, sum, field->name, *field_text(field, now));
	}
	sum->samples = samples;
	sum->weight = weight;
}

static void settle_stats(struct profile *profile)
{
	u32 stored = profile_add_stat(profile, "sample_stored");
	u32 received = profile_add_stat(profile, "sample_received");
	struct profile_stat *stats = profile->stats;

	stats[stored].value = 0;
	for (u32 i = 0; i < profile->nr_events; i++)
		stats[stored].value += profile->events[i].samples;

	stats[received].value = 0;
	for (u32 i = 0; i < profile->nr_stats; i++)
		if (i != received && !strncmp(stats[i].name, "sample_", 7))
			stats[received].value += stats[i].value;
}

void tally_add(struct profile *profile, const struct profile *before, const struct profile *now)
{
	static const struct profile_event nothing;

	for (u32 i = 0; i < now->nr_events; i++) {
		u32 event = profile_add_event(profile, now->events[i].name);

		add_event(&profile->events[event],
			  i < before->nr_events ? &before->events[i] : &nothing, &now->events[i]);
	}
	for (u32 i = 0; i < now->nr_stats; i++) {
		const char *name = now->stats[i].name;
		u64 more = growth(profile_stat(before, name), now->stats[i].value);
		u32 stat = profile_add_stat(profile, name);

		profile->stats[stat].value += more;
	}
	settle_stats(profile);
}
