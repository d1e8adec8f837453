// SPDX-License-Identifier: GPL-2.0
#include <linux/math64.h>
#include <linux/perf_event.h>
#include <linux/sched/clock.h>
#include <linux/seq_file.h>

#include "base/error_log.h"
#include "source/counter.h"
#include "source/create.h"
#include "source/netburst.h"
#include "source/period.h"

/* A counter is silent if it has run this long, and this far, without a sample. */
#define SILENT_NSEC		(20 * NSEC_PER_MSEC)
#define SILENT_PERIODS		4

/* The events since the last sample. */
static __always_inline s64 unweighed(const struct oprof_source *source, struct perf_event *counter)
{
	return local64_read(&counter->count) - source->weighed;
}

/* Context: Interrupts off, NMI included. */
static noinline void any_overflow(struct perf_event *counter, u64 weight, u64 late,
				  struct pt_regs *regs)
{
	struct oprof_source *source = counter->overflow_handler_context;

	if (unlikely(!READ_ONCE(source->armed)))
		return;
	if (unlikely(counter->hw.interrupts == OPROF_THROTTLED))
		source->throttled++;
	source->weighed += weight + late;
	if (unlikely(late))
		oprof_sample_late(&source->inlet, regs, late);

	if (!in_nmi()) {
		if (unlikely(!source->arrival))
			WRITE_ONCE(source->arrival, "irq");
		if (oprof_sample_try_plain(&source->inlet, false, regs, weight))
			return;
	}
	oprof_sample_take(&source->inlet, regs, weight);
}

/* Of @events, the whole periods after the first. */
static u64 further_periods(s64 events, u64 period)
{
	if (likely(events < (s64)(2 * period)) || !period)
		return 0;
	return (div64_u64(events, period) - 1) * period;
}

/* Context: NMI, or hard IRQ on CPUs whose PMU has none. */
static void overflow(struct perf_event *counter, struct perf_sample_data *data,
		     struct pt_regs *regs)
{
	struct oprof_source *source = counter->overflow_handler_context;
	s64 events = unweighed(source, counter);
	u64 weight = data->period;

	if (unlikely(events >= (s64)(2 * weight))) {
		any_overflow(counter, weight, further_periods(events, weight), regs);
		return;
	}
	if (counter->attr.freq) {
		/* Some PMUs report the period that begins, and not the one that has ended. */
		weight = max_t(s64, events, 1);
		oprof_period_vary(source, &counter->hw);
	}

	if (likely(in_nmi() && counter->hw.interrupts != OPROF_THROTTLED &&
		   oprof_sample_try_plain(&source->inlet, true, regs, weight)))
		source->weighed += weight;
	else
		any_overflow(counter, weight, 0, regs);
}

/* Context: NMI. */
static void netburst_overflow(struct perf_event *counter, struct perf_sample_data *data,
			      struct pt_regs *regs)
{
	struct oprof_source *source = counter->overflow_handler_context;
	s64 events = oprof_netburst_unwrap(unweighed(source, counter));
	struct oprof_counter *own = &source->counter;

	if (own->interval) {
		u64 now = local_clock();

		oprof_netburst_steer(&counter->hw, now - own->overflowed_at < own->interval);
		own->overflowed_at = now;
	}
	any_overflow(counter, data->period, further_periods(events, data->period), regs);
}

/*
 * These are never late, but perf may change the period half-way.
 * Context: A page fault or the scheduler, with preemption off.
 */
static void software_overflow(struct perf_event *counter, struct perf_sample_data *data,
			      struct pt_regs *regs)
{
	struct oprof_source *source = counter->overflow_handler_context;
	unsigned long flags;
	u64 more;

	local_irq_save(flags);
	more = further_periods(unweighed(source, counter), data->period);
	any_overflow(counter, data->period + more, 0, regs);
	local_irq_restore(flags);
}

/*
 * Creating any event for a whole CPU runs two of perf's security hooks, which are not
 * exported: those for allocating an event, and for opening one on a CPU.
 */
int oprof_counter_ask_hooks(void)
{
	int ret = oprof_counter_probe(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY,
				      raw_smp_processor_id(), NULL);

	/* A CPU that has just gone offline is noticed only after the hooks. */
	return ret == -ENODEV ? 0 : min(ret, 0);
}

static void adapt_to_netburst(struct oprof_source *source, struct perf_event_attr *attr)
{
	oprof_netburst_allow_alias(attr);
	source->counter.interval = attr->freq ? NSEC_PER_SEC / (u32)attr->sample_freq : 0;
	if (attr->freq)
		attr->sample_period = oprof_period_guess(attr);
	attr->freq = 0;
}

static int counter_open(struct oprof_source *source, const struct oprof_request *request,
			struct oprof_encoding *encoding, struct oprof_why *why)
{
	bool software = encoding->kind == OPROF_SOURCE_SOFTWARE;
	bool netburst = !software && oprof_is_netburst();
	perf_overflow_handler_t handler = software ? software_overflow :
					  netburst ? netburst_overflow : overflow;
	struct perf_event_attr attr = oprof_counter_attr(request, encoding);
	struct perf_event *counter;

	attr.pinned = 1;
	if (netburst)
		adapt_to_netburst(source, &attr);
	counter = oprof_counter_create(source, NULL, &attr, handler, encoding->name, why);
	if (IS_ERR(counter))
		return PTR_ERR(counter);

	if (attr.freq && !software)
		oprof_period_prime(counter);
	if (netburst)
		oprof_netburst_prime(counter);
	perf_event_enable(counter);
	/* That is the only sign of a pinned event that does not fit. */
	if (READ_ONCE(counter->state) == PERF_EVENT_STATE_ERROR) {
		perf_event_release_kernel(counter);
		return oprof_fail(why, -EBUSY,
				  "no counter is free for %s on CPU %u: use fewer events, or stop perf or the NMI watchdog",
				  encoding->name, source->cpu);
	}

	encoding->precise = attr.precise_ip;
	/* Where the PMU counts every mode, a kernel sample is no skid. */
	source->inlet.skids &= attr.exclude_kernel &&
			       !(netburst && oprof_netburst_is_alias(counter));
	source->counter.perf = counter;
	source->inlet.in_scheduler = software && encoding->config != PERF_COUNT_SW_PAGE_FAULTS;
	if (software)
		source->arrival = "software";
	return 0;
}

static bool counter_read(struct oprof_source *source, struct oprof_tally *tally)
{
	struct perf_event *counter = source->counter.perf;
	u64 weighed = READ_ONCE(source->weighed);

	tally->events = perf_event_read_value(counter, &tally->enabled, &tally->running);
	if (oprof_is_netburst())
		tally->events = weighed + oprof_netburst_unwrap(tally->events - weighed);
	tally->throttled = READ_ONCE(source->throttled);

	source->counter.silent = source->armed &&
				 READ_ONCE(source->weighed) == source->counter.armed_at &&
				 tally->running > SILENT_NSEC &&
				 (s64)(tally->events - source->counter.armed_at) > 0 &&
				 (tally->events - source->counter.armed_at) / SILENT_PERIODS >
				 READ_ONCE(counter->hw.sample_period);
	return READ_ONCE(counter->state) != PERF_EVENT_STATE_ERROR;
}

static void counter_prepare(struct oprof_source *source)
{
	counter_read(source, &source->harvested);
	source->counter.armed_at = source->harvested.events;
	source->weighed = source->counter.armed_at;
}

static void counter_close(struct oprof_source *source)
{
	perf_event_release_kernel(source->counter.perf);
	source->counter.perf = NULL;
}

const struct oprof_source_ops *oprof_counter_ops(void)
{
	static const struct oprof_source_ops ops = {
		.open = counter_open,
		.prepare = counter_prepare,
		.read = counter_read,
		.close = counter_close,
	};

	return &ops;
}

void oprof_counter_describe(struct seq_file *m, const struct oprof_source *source)
{
	const struct perf_event *counter = source->counter.perf;
	const struct perf_event_attr *attr = &counter->attr;

	seq_printf(m, " pmu=%s type=%u config=0x%llx config1=0x%llx precise=%u %s=%llu",
		   counter->pmu->name, attr->type, attr->config, attr->config1,
		   (unsigned int)attr->precise_ip, attr->freq ? "frequency" : "period",
		   attr->sample_period);
	seq_printf(m, " exclude_kernel=%u exclude_user=%u state=%d",
		   (unsigned int)attr->exclude_kernel, (unsigned int)attr->exclude_user,
		   READ_ONCE(counter->state));
}
