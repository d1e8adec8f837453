// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <stdio.h>
#include <string.h>

#include "control/driver.h"
#include "control/totals.h"
#include "recording/fields.h"
#include "util/alloc.h"
#include "util/error.h"

static int read_counter(int fs, unsigned int counter, struct profile *totals)
{
	char file[48], *text, *rest, *key, *value;
	struct profile_event event = {};

	snprintf(file, sizeof(file), "counters/%u/status", counter);
	text = driver_read(fs, file);
	if (!text)
		return -1;
	for (rest = text; (key = next_status_line(&rest, &value));)
		fields_set(event_fields, &event, key, value);
	free(text);

	if (event.name && strcmp(event.name, "none") != 0) {
		u32 position = profile_add_event(totals, event.name);

		fields_merge(event_fields, &totals->events[position], &event);
	}
	fields_free(event_fields, &event);
	return 0;
}

static int is_statistic(const struct dirent *entry)
{
	return entry->d_type != DT_DIR;
}

static int read_stats(int fs, struct profile *totals)
{
	struct dirent **entries;
	int count = scandirat(fs, "stats", &entries, is_statistic, alphasort);

	if (count < 0)
		return pr_err("cannot list the driver's stats: %m");
	for (int i = 0; i < count; i++) {
		u32 stat = profile_add_stat(totals, entries[i]->d_name);
		char *file = xasprintf("stats/%s", entries[i]->d_name);

		totals->stats[stat].value = driver_read_number(fs, file);
		free(file);
		free(entries[i]);
	}
	free(entries);
	return 0;
}

int totals_read(int fs, unsigned int nr_counters, struct profile *totals)
{
	for (unsigned int i = 0; i < nr_counters; i++)
		if (read_counter(fs, i, totals))
			return -1;
	return read_stats(fs, totals);
}
