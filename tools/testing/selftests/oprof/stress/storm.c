// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <unistd.h>

#include "stress.h"

unsigned int stress_setting(const char *name, unsigned int otherwise)
{
	const char *value = getenv(name);

	return value ? strtoul(value, NULL, 0) : otherwise;
}

void storm(unsigned int processes, unsigned int least, void (*round)(void))
{
	double end = now_seconds() + stress_setting("STRESS_SECONDS", 1);
	pid_t pids[processes];

	for (unsigned int i = 0; i < processes; i++) {
		unsigned int seed = random();

		pids[i] = fork_named("storm");
		if (pids[i])
			continue;
		srandom(seed);
		for (unsigned int rounds = 0; rounds < least || now_seconds() < end; rounds++)
			round();
		_exit(0);
	}
	for (unsigned int i = 0; i < processes; i++)
		wait_for(pids[i]);
}

void choose_every_source(void)
{
	limit_sample_rate(2000);
	set("counters/0/event", "TIMER:10000");
	set("counters/1/event", "page-faults:1");
	set("counters/2/event", "context-switches:1");
	if (HAVE_PMU)
		set("counters/3/event", "cycles:100000");
	set("backtrace_depth", "127");
}
