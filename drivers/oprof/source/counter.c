// SPDX-License-Identifier: GPL-2.0
#include <linux/math64.h>
#include <linux/perf_event.h>
#include <linux/seq_file.h>

#include "source/counter.h"

/* perf's mark on a counter that it is about to pause. */
#define THROTTLED		(~0ULL)

/* A counter is silent if it has run this long, and this far, without a sample. */
#define SILENT_NSEC		(20 * NSEC_PER_MSEC)
#define SILENT_PERIODS		4

/* First guesses at how often an event happens; perf corrects them within ticks. */
#define CYCLES_PER_SEC		1000000000
#define EVENTS_PER_SEC		30000000

/* The interrupt was delayed, or perf changed the period half-way. */
static __always_inline bool is_late(const struct oprof_source *source,
				    struct perf_event *counter, u64 period)
{
	return (s64)(local64_read(&counter->count) - source->weighed) >= (s64)(2 * period);
}

/* Context: Interrupts off, NMI included. */
static noinline void any_overflow(struct perf_event *counter, u64 period, struct pt_regs *regs)
{
	struct oprof_source *source = counter->overflow_handler_context;

	if (unlikely(!READ_ONCE(source->armed)))
		return;
	if (unlikely(counter->hw.interrupts == THROTTLED))
		source->throttled++;
	/* Weigh the sample with the whole periods that really went by. */
	if (unlikely(is_late(source, counter, period)) && period)
		period *= div64_u64(local64_read(&counter->count) - source->weighed, period);
	source->weighed += period;

	if (!in_nmi()) {
		if (unlikely(!source->arrival))
			WRITE_ONCE(source->arrival, "irq");
		if (oprof_sample_try_plain(&source->inlet, false, regs, period))
			return;
	}
	oprof_sample_take(&source->inlet, regs, period);
}

/* Context: NMI, or hard IRQ on CPUs whose PMU has none. */
static void overflow(struct perf_event *counter, struct perf_sample_data *data,
		     struct pt_regs *regs)
{
	struct oprof_source *source = counter->overflow_handler_context;
	u64 period = data->period;

	if (likely(in_nmi() && counter->hw.interrupts != THROTTLED &&
		   !is_late(source, counter, period) &&
		   oprof_sample_try_plain(&source->inlet, true, regs, period)))
		source->weighed += period;
	else
		any_overflow(counter, period, regs);
}

/* Context: A page fault or the scheduler, with preemption off. */
static void software_overflow(struct perf_event *counter, struct perf_sample_data *data,
			      struct pt_regs *regs)
{
	unsigned long flags;

	local_irq_save(flags);
	any_overflow(counter, data->period, regs);
	local_irq_restore(flags);
}

/* Create and free a counter that never runs. Return the type of its PMU, or an error. */
static int probe(u32 type, u64 config, unsigned int cpu)
{
	struct perf_event_attr attr = {
		.type = type,
		.size = sizeof(attr),
		.config = config,
		.disabled = 1,
		.exclude_guest = 1,
	};
	struct perf_event *counter = perf_event_create_kernel_counter(&attr, cpu, NULL, NULL, NULL);
	int ret;

	if (IS_ERR(counter))
		return PTR_ERR(counter);
	ret = counter->pmu->type;
	perf_event_release_kernel(counter);
	return ret;
}

/* perf's security hooks are not exported, but creating any event runs them. */
bool oprof_counter_permitted(void)
{
	int ret = probe(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY, raw_smp_processor_id());

	return ret != -EACCES && ret != -EPERM;
}

/*
 * perf starts a frequency with a period of 1, so a run would open with a burst of
 * samples that weigh nothing. Start from a guess, before the counter first runs.
 */
static void guess_period(struct perf_event *counter)
{
	const struct perf_event_attr *attr = &counter->attr;
	bool constant = attr->type == PERF_TYPE_HARDWARE &&
			(attr->config == PERF_COUNT_HW_CPU_CYCLES ||
			 attr->config == PERF_COUNT_HW_INSTRUCTIONS);
	u64 period = div_u64(constant ? CYCLES_PER_SEC : EVENTS_PER_SEC, attr->sample_freq);

	counter->hw.sample_period = period;
	counter->hw.last_period = period;
	local64_set(&counter->hw.period_left, period);
}

static int counter_open(struct oprof_source *source, const struct oprof_request *request,
			const struct oprof_encoding *encoding)
{
	bool software = encoding->kind == OPROF_SOURCE_SOFTWARE;
	perf_overflow_handler_t handler = software ? software_overflow : overflow;
	struct perf_event_attr attr = {
		.type = software ? PERF_TYPE_SOFTWARE :
			encoding->kind == OPROF_SOURCE_RAW ? PERF_TYPE_RAW : PERF_TYPE_HARDWARE,
		.size = sizeof(attr),
		.config = encoding->config,
		.config1 = encoding->config1,
		.precise_ip = encoding->precise,
		.freq = !request->count,
		.sample_period = request->count ?: request->frequency,
		.pinned = 1,
		.disabled = 1,
		.exclude_user = !request->user,
		.exclude_kernel = !request->kernel,
		.exclude_hv = !request->kernel,
		/* A module cannot tell a guest's samples from the host's. */
		.exclude_guest = 1,
		/* Otherwise PEBS gathers records in batches, and we get only the last. */
		.wakeup_events = 1,
	};
	struct perf_event *counter;
	int type;

	counter = perf_event_create_kernel_counter(&attr, source->cpu, NULL, handler, source);
	if (counter == ERR_PTR(-ENOENT) && attr.type == PERF_TYPE_RAW) {
		/* On a hybrid chip, that type is the big cores' PMU alone. */
		type = probe(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, source->cpu);
		if (type < PERF_TYPE_MAX)
			return -ENOENT;
		attr.type = type;
		counter = perf_event_create_kernel_counter(&attr, source->cpu, NULL, handler,
							   source);
	}
	if (IS_ERR(counter))
		return PTR_ERR(counter);

	if (attr.freq && !software)
		guess_period(counter);
	perf_event_enable(counter);
	/* That is the only sign of a pinned event that does not fit. */
	if (READ_ONCE(counter->state) == PERF_EVENT_STATE_ERROR) {
		perf_event_release_kernel(counter);
		return -EBUSY;
	}

	source->counter.perf = counter;
	source->inlet.in_scheduler = software && encoding->config != PERF_COUNT_SW_PAGE_FAULTS;
	if (software)
		source->arrival = "software";
	return 0;
}

static bool counter_read(struct oprof_source *source, struct oprof_tally *tally)
{
	struct perf_event *counter = source->counter.perf;

	tally->events = perf_event_read_value(counter, &tally->enabled, &tally->running);
	tally->throttled = READ_ONCE(source->throttled);

	source->counter.silent = source->armed &&
				 READ_ONCE(source->weighed) == source->counter.armed_at &&
				 tally->running > SILENT_NSEC &&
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
