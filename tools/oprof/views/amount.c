// SPDX-License-Identifier: GPL-2.0
#include "views/amount.h"
#include "views/header.h"

struct amount_text amount_text(const struct profile_event *event, double weight)
{
	static const char *const times[] = { "ns", "us", "ms", "s", NULL };
	static const char *const counts[] = { "", "k", "M", "G", "T", "P", NULL };
	const char *const *first = event_counts_time(event) ? times : counts, *const *unit = first;
	struct amount_text result;
	int decimals;

	for (; weight >= 999.5 && unit[1]; unit++)
		weight /= 1000;
	decimals = unit == first || weight >= 99.95 ? 0 : weight >= 9.995 ? 1 : 2;
	snprintf(result.text, sizeof(result.text), "%.*f%s", decimals, weight, weight ? *unit : "");
	return result;
}

const char *amount_title(const struct profile_event *event)
{
	return event_counts_time(event) ? "Time" : "Events";
}
