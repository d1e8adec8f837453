// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "model/cpu_time.h"

static struct cpu_time time_by_event(const struct profile *profile, u32 position, bool is_estimate)
{
	const struct profile_event *event = &profile->events[position];
	struct cpu_time time = { .is_known = true, .is_estimate = is_estimate, .mode = "" };

	for (const struct profile_stack *stack = profile->stacks;
	     stack < profile->stacks + profile->nr_stacks; stack++)
		if (profile->contexts[stack->context].event == position)
			time.ns += is_estimate ? stack->samples * (NSEC_PER_SEC / event->frequency) :
						 stack->weight;
	if (event->kernel != event->user)
		time.mode = event->user ? " in user mode" : " in the kernel";
	return time;
}

struct cpu_time cpu_time_of(const struct profile *profile)
{
	for (u32 i = 0; i < profile->nr_events; i++)
		if (!strcmp(profile->events[i].name, "TIMER"))
			return time_by_event(profile, i, false);

	/* Cycles never cease while a task runs, so they keep the frequency. Rarer events do not. */
	for (u32 i = 0; i < profile->nr_events; i++) {
		const struct profile_event *event = &profile->events[i];

		if (!strcmp(event->name, "cycles") && event->frequency && !event->count &&
		    !event->throttled)
			return time_by_event(profile, i, true);
	}
	return (struct cpu_time){};
}
