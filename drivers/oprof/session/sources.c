// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>

#include "session/holders.h"
#include "session/sources.h"
#include "source/cpu_events.h"
#include "store/feed.h"

/* Open as many of @cpu's sources as can be, and return the first error. */
int oprof_sources_open(struct oprof_run *run, unsigned int cpu, struct oprof_why *why)
{
	bool stacks = run->session->settings.sampling.backtrace_depth;
	struct oprof_encoding *encoding;
	struct oprof_source *source;
	unsigned int counter;
	struct oprof_why more;
	int err, ret;

	cpumask_set_cpu(cpu, &run->opened);
	ret = oprof_cpu_events_encode(cpu, run->requests, oprof_num_counters(), stacks,
				      run->scratch, why);
	if (ret)
		return ret;

	for (counter = 0; counter < oprof_num_counters(); counter++) {
		encoding = &run->scratch[counter];
		if (encoding->kind == OPROF_SOURCE_ABSENT)
			continue;
		source = &run->sources[cpu][counter];
		source->is_first = run->first[counter].kind == OPROF_SOURCE_ABSENT;
		err = oprof_source_open(source, &run->requests[counter], encoding, stacks,
					ret ? &more : why);
		if (source->is_first)
			run->first[counter] = *encoding;
		ret = ret ?: err;
	}
	return ret;
}

void oprof_sources_close(struct oprof_run *run, unsigned int cpu)
{
	unsigned int counter;

	for (counter = 0; counter < oprof_num_counters(); counter++)
		oprof_source_close(&run->sources[cpu][counter]);
	cpumask_clear_cpu(cpu, &run->opened);
}

void oprof_sources_close_all(struct oprof_run *run)
{
	bool software = false;
	unsigned int cpu, counter;

	for_each_cpu(cpu, &run->opened)
		oprof_sources_close(run, cpu);

	for (counter = 0; counter < oprof_num_counters(); counter++)
		software |= run->first[counter].kind == OPROF_SOURCE_SOFTWARE;
	if (software)
		synchronize_rcu();
}

void oprof_sources_arm(struct oprof_run *run, unsigned int cpu)
{
	struct oprof_session *session = run->session;
	struct oprof_event **events = session->store.events.by_counter;
	struct oprof_sampler *sampler;
	struct oprof_source *source;
	unsigned int counter;

	mutex_lock(&session->store.lock);
	sampler = oprof_feed_start(&session->store, cpu, &session->settings.sampling,
				   &session->worker.flush);
	for (counter = 0; counter < oprof_num_counters(); counter++)
		if (events[counter] && !(sampler && run->sources[cpu][counter].ops))
			cpumask_set_cpu(cpu, &events[counter]->not_counting);
	mutex_unlock(&session->store.lock);

	for (counter = 0; counter < oprof_num_counters(); counter++) {
		source = &run->sources[cpu][counter];
		source->event = events[counter];
		if (sampler && source->ops)
			oprof_source_arm(source, sampler);
	}
}

int oprof_sources_open_all(struct oprof_run *run, struct oprof_why *why)
{
	unsigned int cpu, counter;
	int err = 0;

	memset(run->first, 0, sizeof(run->first));
	for_each_online_cpu(cpu) {
		if (!oprof_settings_have_cpu(&run->session->settings, cpu))
			continue;
		err = oprof_sources_open(run, cpu, why);
		if (err && !cpu_active(cpu)) {
			oprof_sources_close(run, cpu);
			err = 0;
		}
		if (err == -EBUSY && !oprof_is_confined(run->session))
			oprof_holders_blame(cpu, why);
		if (err)
			break;
	}

	if (!err && cpumask_empty(&run->opened))
		err = oprof_fail(why, -EINVAL, "no CPU in filter/cpus is online: choose others");
	for (counter = 0; counter < oprof_num_counters(); counter++)
		if (!err && oprof_request_is_used(&run->requests[counter]) &&
		    run->first[counter].kind == OPROF_SOURCE_ABSENT)
			err = oprof_fail(why, -EOPNOTSUPP,
					 "none of the chosen CPUs has %s: choose another event, or other CPUs",
					 run->requests[counter].event);
	if (err)
		oprof_sources_close_all(run);
	return err;
}
