// SPDX-License-Identifier: GPL-2.0
#include "session/holders.h"

/* More would not fit in the sentence. */
#define NAMED_MAX	3

/* Nests inside a session's lock. */
static DEFINE_MUTEX(holders_lock);
static LIST_HEAD(holders);

/* Once a run has started, its @first does not change. */
static unsigned int counters_held(const struct oprof_run *run)
{
	unsigned int counter, held = 0;

	/* A member's counters give way to everyone else's. */
	if (oprof_is_confined(run->session))
		return 0;
	for (counter = 0; counter < OPROF_COUNTERS_MAX; counter++)
		held += oprof_needs_hardware(&run->first[counter]);
	return held;
}

void oprof_holders_add(struct oprof_run *run)
{
	mutex_lock(&holders_lock);
	list_add_tail(&run->holding, &holders);
	mutex_unlock(&holders_lock);
}

void oprof_holders_remove(struct oprof_run *run)
{
	mutex_lock(&holders_lock);
	list_del(&run->holding);
	mutex_unlock(&holders_lock);
}

static void blame(const struct oprof_run *run, struct oprof_why *why)
{
	if (*run->session->name)
		oprof_why_add(why, "; session %s", run->session->name);
	else
		oprof_why_add(why, "; the root session");
	oprof_why_add(why, ", started by process %d (%s), holds %u", pid_vnr(run->starter.pid),
		      run->starter.comm, counters_held(run));
}

void oprof_holders_blame(unsigned int cpu, struct oprof_why *why)
{
	const struct oprof_run *run;
	unsigned int found = 0;

	mutex_lock(&holders_lock);
	list_for_each_entry(run, &holders, holding)
		if (counters_held(run) && cpumask_test_cpu(cpu, &run->opened) &&
		    ++found <= NAMED_MAX)
			blame(run, why);
	mutex_unlock(&holders_lock);
	if (found > NAMED_MAX)
		oprof_why_add(why, "; other sessions that hold some: %u", found - NAMED_MAX);
}
