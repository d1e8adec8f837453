// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "session/confine.h"
#include "session/holders.h"
#include "session/hotplug.h"
#include "session/privilege.h"
#include "session/reader.h"
#include "session/run.h"
#include "session/sources.h"
#include "source/cpu_events.h"
#include "source/scheduler.h"
#include "store/feed.h"

static int open_default(struct oprof_run *run, struct oprof_why *why)
{
	struct oprof_request *request = &run->requests[0];
	int err;

	strscpy(request->event, "cycles", sizeof(request->event));
	err = oprof_sources_open_all(run, why);
	if (err == -ENXIO)
		run->note = "the module parameter \"timer\" is set";
	else if (err == -EBUSY)
		run->note = "no hardware counter is free";
	else if (err == -EOPNOTSUPP && oprof_is_confined(run->session))
		run->note = "this machine has no PMU that counts a task's cycles";
	else if (err == -EOPNOTSUPP)
		run->note = "this machine has no PMU that counts cycles";
	else
		return err;

	why->text[0] = '\0';
	strscpy(request->event, "TIMER", sizeof(request->event));
	return oprof_sources_open_all(run, why);
}

static int check_and_open(struct oprof_run *run, struct oprof_why *why)
{
	bool snapshots = oprof_takes_snapshots(&run->session->settings.sampling);
	bool written = false, used = false, kernel = false;
	const struct oprof_request *request;
	unsigned int counter;
	int err;

	for (counter = 0; counter < oprof_num_counters(); counter++)
		written |= run->requests[counter].event[0];
	for (counter = 0; counter < oprof_num_counters(); counter++) {
		request = &run->requests[counter];
		if (written ? oprof_request_is_used(request) : !counter && request->enabled) {
			used = true;
			kernel |= request->kernel;
		}
	}
	if (!used)
		return oprof_fail(why, -EINVAL,
				  "no counter with an event is enabled: write 1 to counters/N/enabled");

	if (snapshots && !OPROF_ARCH_SNAPSHOTS)
		return oprof_fail(why, -EOPNOTSUPP,
				  "user stacks cannot be copied on this architecture: write 0 to user_stack_size");
	if (snapshots && !run->session->reader)
		return oprof_fail(why, -EINVAL,
				  "copies of user stacks need a reader: open buffer, or write 0 to user_stack_size");

	if (oprof_is_confined(run->session))
		err = oprof_confine_run(run->session, &run->target, why);
	else
		err = oprof_check_security(kernel, why);
	if (!err)
		err = written ? oprof_sources_open_all(run, why) : open_default(run, why);
	return err == -ENXIO ? -EOPNOTSUPP : err;
}

static int attach_scheduler(struct oprof_run *run, struct oprof_why *why)
{
	struct oprof_session *session = run->session;
	unsigned int counter, count = 0;

	for (counter = 0; counter < oprof_num_counters(); counter++)
		count += run->first[counter].kind == OPROF_SOURCE_SCHEDULER;
	if (count > 1)
		return oprof_fail(why, -EINVAL, "off-cpu is given twice: drop the duplicate");
	return count ? oprof_scheduler_attach(&session->store, &session->settings.sampling) : 0;
}

/* Everything that can fail once the sources are open. */
static int prepare_store(struct oprof_run *run, struct oprof_why *why)
{
	struct oprof_session *session = run->session;
	const struct oprof_settings *settings = &session->settings;
	struct oprof_store *store = &session->store;
	unsigned int cpu;
	int err;

	mutex_lock(&store->lock);
	err = oprof_store_prepare(store, settings->buffer_size * sizeof(long),
				  settings->buffer_watershed * sizeof(long),
				  &session->worker.new_image);
	for_each_cpu(cpu, &run->opened)
		if (!err && !oprof_feed_start(store, cpu, &settings->sampling,
					      &session->worker.flush))
			err = -ENOMEM;
	err = err ?: oprof_events_adopt(&store->events, run->requests, run->first, run->note, why);
	if (err) {
		oprof_feeds_stop(store);
	} else {
		store->end_of_run = false;
		oprof_epochs_start(store, settings->interval);
	}
	oprof_events_prune(&store->events);
	mutex_unlock(&store->lock);
	return err;
}

static void free_run(struct oprof_run *run)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		kfree(run->sources[cpu]);
	oprof_owner_put(&run->starter);
	kvfree(run);
}

static struct oprof_run *allocate_run(struct oprof_session *session)
{
	struct oprof_run *run = kvzalloc(struct_size(run, sources, nr_cpu_ids), GFP_KERNEL_ACCOUNT);
	unsigned int cpu, counter;

	if (!run)
		return NULL;
	run->session = session;
	oprof_owner_get_current(&run->starter, session);
	memcpy(run->requests, session->settings.counters, sizeof(run->requests));

	for_each_possible_cpu(cpu) {
		run->sources[cpu] = kcalloc_node(oprof_num_counters(), sizeof(struct oprof_source),
						 GFP_KERNEL_ACCOUNT, cpu_to_node(cpu));
		if (!run->sources[cpu]) {
			free_run(run);
			return NULL;
		}
		for (counter = 0; counter < oprof_num_counters(); counter++)
			oprof_source_init(&run->sources[cpu][counter], &session->store, cpu,
					  oprof_is_confined(session) ? &run->target : NULL);
	}
	return run;
}

int oprof_run_start(struct oprof_session *session, struct oprof_why *why)
{
	struct oprof_run *run;
	unsigned int cpu;
	int err;

	lockdep_assert_held(&session->lock);
	if (session->run)
		return 0;

	run = allocate_run(session);
	if (!run)
		return -ENOMEM;
	err = oprof_hotplug_watch(run);
	if (err)
		goto free;
	err = check_and_open(run, why) ?: attach_scheduler(run, why) ?: prepare_store(run, why);
	if (err)
		goto close;

	session->run = run;
	if (session->reader)
		session->reader->owns_run = true;
	oprof_holders_add(run);
	oprof_store_watch_modules(&session->store);
	for_each_cpu(cpu, &run->opened)
		oprof_sources_arm(run, cpu);
	oprof_scheduler_start(&session->store);
	oprof_worker_start(&session->worker, session->settings.interval);
	return 0;

close:
	oprof_sources_close_all(run);
	oprof_scheduler_detach(&session->store);
	oprof_hotplug_unwatch(run);
free:
	free_run(run);
	return err;
}

void oprof_run_stop(struct oprof_session *session)
{
	struct oprof_store *store = &session->store;
	struct oprof_run *run = session->run;

	lockdep_assert_held(&session->lock);
	if (!run)
		return;

	oprof_sources_close_all(run);
	oprof_scheduler_detach(store);
	oprof_hotplug_unwatch(run);
	oprof_holders_remove(run);
	free_run(run);
	session->run = NULL;
	if (session->reader)
		session->reader->owns_run = false;

	mutex_lock(&store->lock);
	oprof_feeds_quiesce(store);
	oprof_store_flush(store);
	oprof_feeds_stop(store);
	oprof_epochs_stop(store);
	store->end_of_run = true;
	oprof_store_wake_reader(store);
	mutex_unlock(&store->lock);

	oprof_worker_stop(&session->worker);
	oprof_store_unwatch_modules(store);
}

/* Bring the events' totals up to date. */
void oprof_run_harvest(struct oprof_session *session)
{
	struct oprof_run *run = session->run;
	unsigned int cpu, counter;

	if (!run)
		return;
	for_each_cpu(cpu, &run->opened)
		for (counter = 0; counter < oprof_num_counters(); counter++)
			oprof_source_harvest(&run->sources[cpu][counter]);
}
