// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>
#include <linux/moduleparam.h>
#include <linux/random.h>
#include <linux/smp.h>

#include "base/error_log.h"
#include "source/counter.h"
#include "source/follower.h"
#include "source/scheduler.h"
#include "source/source.h"
#include "source/timer.h"

static bool timer;
module_param(timer, bool, 0644);
MODULE_PARM_DESC(timer, "Sample by timer, and leave the hardware counters alone");

void oprof_source_init(struct oprof_source *source, struct oprof_store *store, unsigned int cpu,
		       const struct oprof_target *target)
{
	source->store = store;
	source->cpu = cpu;
	source->target = target;
	source->inlet.picks_tasks = target;
	oprof_timer_init(source);
}

static const struct oprof_source_ops *ops_for(enum oprof_source_kind kind)
{
	switch (kind) {
	case OPROF_SOURCE_TIMER:
		return &oprof_timer_ops;
	case OPROF_SOURCE_SCHEDULER:
		return oprof_scheduler_ops();
	default:
		return oprof_counter_ops();
	}
}

int oprof_source_open(struct oprof_source *source, const struct oprof_request *request,
		      struct oprof_encoding *encoding, bool stacks, struct oprof_why *why)
{
	bool hardware = oprof_needs_hardware(encoding);
	const struct oprof_source_ops *ops = source->target ? oprof_follower_ops() :
							      ops_for(encoding->kind);
	int err;

	if (hardware && READ_ONCE(timer))
		return oprof_fail(why, -ENXIO,
				  "%s needs a hardware counter, but the module parameter \"timer\" is set: clear it, or use TIMER",
				  encoding->name);
	if (!ops)
		return oprof_fail(why, -EOPNOTSUPP,
				  "%s cannot be counted by a kernel without %s: use TIMER",
				  encoding->name, encoding->kind == OPROF_SOURCE_SCHEDULER ?
				  "TRACEPOINTS and OPROF_OFF_CPU" : "PERF_EVENTS");
	/* A precise pc comes with the registers of a later moment. */
	if (encoding->precise && stacks)
		return oprof_fail(why, -EINVAL,
				  "%s is sampled precisely, which gives no true stack: choose another mask, or no stacks",
				  encoding->name);

	source->inlet.wanted[false] = request->kernel;
	source->inlet.wanted[true] = request->user;
	source->inlet.skids = hardware;
	source->arrival = NULL;
	source->noise = get_random_u32();
	err = ops->open(source, request, encoding, why);
	if (err)
		return err;
	source->ops = ops;
	return 0;
}

struct arming {
	struct oprof_source *source;
	struct oprof_sampler *sampler;
};

/* Context: Hard IRQ. */
static void arm_here(void *info)
{
	const struct arming *arming = info;
	struct oprof_source *source = arming->source;

	oprof_inlet_open(&source->inlet, arming->sampler, source->event->id);
	WRITE_ONCE(source->armed, true);
	if (source->ops->start)
		source->ops->start(source);
}

void oprof_source_arm(struct oprof_source *source, struct oprof_sampler *sampler)
{
	struct arming arming = { source, sampler };

	source->ops->prepare(source);

	cpus_read_lock();
	if (cpu_online(source->cpu))
		smp_call_function_single(source->cpu, arm_here, &arming, true);
	cpus_read_unlock();
}

/* Add what @source has counted since the last time to its event's totals. */
void oprof_source_harvest(struct oprof_source *source)
{
	struct oprof_event *event = source->event;
	struct oprof_tally now;
	bool counting;

	if (!source->armed)
		return;
	counting = source->ops->read(source, &now);

	mutex_lock(&source->store->lock);
	event->tally.events += now.events - source->harvested.events;
	event->tally.enabled += now.enabled - source->harvested.enabled;
	event->tally.running += now.running - source->harvested.running;
	event->tally.throttled += now.throttled - source->harvested.throttled;
	if (!counting)
		cpumask_set_cpu(source->cpu, &event->not_counting);
	if (source->counter.silent)
		cpumask_set_cpu(source->cpu, &event->silent);
	else
		cpumask_clear_cpu(source->cpu, &event->silent);
	if (READ_ONCE(source->arrival))
		event->source = source->arrival;
	else if (READ_ONCE(source->weighed) != source->counter.armed_at)
		event->source = "nmi";
	mutex_unlock(&source->store->lock);

	source->harvested = now;
}

/* A software event's handler may go on using @source until an RCU grace period is over. */
void oprof_source_close(struct oprof_source *source)
{
	if (!source->ops)
		return;
	oprof_source_harvest(source);
	oprof_inlet_close(&source->inlet);
	WRITE_ONCE(source->armed, false);
	source->ops->close(source);
	source->ops = NULL;
}
