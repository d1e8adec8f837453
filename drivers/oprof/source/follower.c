// SPDX-License-Identifier: GPL-2.0
#include <linux/jiffies.h>
#include <linux/perf_event.h>

#include "base/error_log.h"
#include "source/create.h"
#include "source/follower.h"
#include "source/netburst.h"
#include "source/period.h"
#include "source/target.h"

/* The rate is kept for each such part of a second. */
#define WINDOWS		10

/* An NMI can come in between, and then a few samples more get through. */
static bool is_within_rate(const struct oprof_target *target)
{
	struct oprof_pace *pace = this_cpu_ptr(target->pace);
	unsigned long now = jiffies;

	if (now - READ_ONCE(pace->start) >= HZ / WINDOWS) {
		WRITE_ONCE(pace->start, now);
		local_set(&pace->taken, 0);
	}
	return local_inc_return(&pace->taken) <= DIV_ROUND_UP(target->rate, WINDOWS);
}

/* Context: Interrupts off, NMI included. */
static void take(struct oprof_source *source, struct perf_event *counter, u64 weight,
		 struct pt_regs *regs)
{
	if (unlikely(counter->hw.interrupts == OPROF_THROTTLED))
		source->throttled++;
	if (unlikely(!source->arrival))
		WRITE_ONCE(source->arrival, in_nmi() ? "nmi" : "irq");

	if (!oprof_target_admits_current(source->target))
		oprof_sample_drop(&source->inlet, OPROF_STAT_FILTERED);
	else if (!is_within_rate(source->target))
		oprof_sample_drop(&source->inlet, OPROF_STAT_LOST_RATE_LIMIT);
	else
		oprof_sample_take(&source->inlet, regs, weight);
}

/*
 * @counter is the current task's copy, whose count is its own, so the weight is its period.
 * Context: NMI, hard IRQ, or a page fault with preemption off.
 */
static void overflow(struct perf_event *counter, struct perf_sample_data *data,
		     struct pt_regs *regs)
{
	struct oprof_source *source = counter->overflow_handler_context;
	u64 tick = source->counter.interval;
	unsigned long flags;

	local_irq_save(flags);
	if (likely(READ_ONCE(source->armed)))
		take(source, counter, data->period, regs);
	/* The clock goes on reporting its first period, which is the mean of these. */
	if (tick)
		counter->hw.sample_period = tick / 2 + oprof_source_random(source, tick + 1);
	else if (counter->attr.freq && source->inlet.skids)
		oprof_period_vary(source, &counter->hw);
	local_irq_restore(flags);
}

static int check(const struct oprof_source *source, const struct oprof_request *request,
		 const struct oprof_encoding *encoding, struct oprof_why *why)
{
	u64 rate = request->count ? 0 : request->frequency;

	if (encoding->kind == OPROF_SOURCE_SCHEDULER ||
	    (encoding->kind == OPROF_SOURCE_SOFTWARE &&
	     encoding->config != PERF_COUNT_SW_PAGE_FAULTS))
		return oprof_fail(why, -EPERM,
				  "%s happens in the kernel, which only CAP_PERFMON may sample: choose another event, or run as root",
				  encoding->name);
	/* Its counters need priming, and we never see a child's copy being made. */
	if (oprof_needs_hardware(encoding) && oprof_is_netburst())
		return oprof_fail(why, -EOPNOTSUPP,
				  "a Pentium 4's counters cannot follow a task: use TIMER");

	if (encoding->kind == OPROF_SOURCE_TIMER && request->count)
		rate = div64_u64(NSEC_PER_SEC, request->count);
	if (rate > source->target->rate)
		return oprof_fail(why, -EDQUOT,
				  "%llu samples a second are more than the %u that the module parameter \"max_member_rate\" allows: sample less often",
				  rate, source->target->rate);
	return 0;
}

static void use_task_clock(struct oprof_source *source, const struct oprof_request *request,
			   struct oprof_encoding *encoding, struct perf_event_attr *attr)
{
	encoding->tick_ns = hrtimer_resolution > 1 ? hrtimer_resolution : 0;
	attr->type = PERF_TYPE_SOFTWARE;
	attr->config = PERF_COUNT_SW_TASK_CLOCK;
	attr->freq = 0;
	attr->sample_period = oprof_timer_period(request, encoding->tick_ns);
	if (!request->count && !encoding->tick_ns)
		source->counter.interval = attr->sample_period;
	source->arrival = "timer";
}

static int follower_open(struct oprof_source *source, const struct oprof_request *request,
			 struct oprof_encoding *encoding, struct oprof_why *why)
{
	struct perf_event_attr attr = oprof_counter_attr(request, encoding);
	int err = check(source, request, encoding, why);
	struct perf_event *counter;
	struct task_struct *task;

	if (err)
		return err;
	attr.inherit = 1;
	source->counter.interval = 0;
	if (encoding->kind == OPROF_SOURCE_TIMER)
		use_task_clock(source, request, encoding, &attr);
	else if (encoding->kind == OPROF_SOURCE_SOFTWARE)
		source->arrival = "software";

	/* perf checks nothing here, and takes no lock. */
	task = oprof_target_lock(source->target, why);
	if (IS_ERR(task))
		return PTR_ERR(task);
	counter = oprof_counter_create(source, task, &attr, overflow, encoding->name, why);
	oprof_target_unlock(task);
	if (IS_ERR(counter))
		return PTR_ERR(counter);

	if (attr.freq && oprof_needs_hardware(encoding))
		oprof_period_prime(counter);
	perf_event_enable(counter);
	encoding->precise = attr.precise_ip;
	source->counter.perf = counter;
	return 0;
}

static bool follower_read(struct oprof_source *source, struct oprof_tally *tally)
{
	tally->events = perf_event_read_value(source->counter.perf, &tally->enabled,
					      &tally->running);
	tally->throttled = READ_ONCE(source->throttled);
	/* Each CPU's is enabled for as long as the tasks run on any. */
	if (!source->is_first)
		tally->enabled = 0;
	return true;
}

static void follower_prepare(struct oprof_source *source)
{
	follower_read(source, &source->harvested);
}

static void follower_close(struct oprof_source *source)
{
	perf_event_release_kernel(source->counter.perf);
	source->counter.perf = NULL;
}

const struct oprof_source_ops *oprof_follower_ops(void)
{
	static const struct oprof_source_ops ops = {
		.open = follower_open,
		.prepare = follower_prepare,
		.read = follower_read,
		.close = follower_close,
	};

	return &ops;
}
